// The lines of a comparison: over steps, simulated time, or ranks on a logarithmic axis.
/* global axisOf, colours, createPlot, setLegend, timeAxis, words */
/* exported drawCurves */
'use strict';

// Marked at `values` alone. The axis itself is linear, so that it zooms as the others do.
function doublingAxis(title, values, min, max, more) {
  return axisOf(title, Math.log2(min) - 0.1, Math.log2(max) + 0.1, {
    ticks: {callback: (value) => words.count(2 ** value), maxRotation: 0},
    afterBuildTicks(scale) {
      scale.ticks = values.map((value) => ({value: Math.log2(value)}))
        .filter(({value}) => value >= scale.min && value <= scale.max);
    },
    ...more,
  });
}

function valueAxis(title, unit, curves) {
  const values = curves.flatMap((curve) => curve.values).filter((value) => value !== null);
  const [least, most] = [Math.min(...values), Math.max(...values)];
  if (unit === 'ratio') {
    return doublingAxis(title, curves.find((curve) => curve.isGuide).values, least, most, {grid: {}});
  }
  if (unit === 'count') {
    return axisOf(title, 0, undefined, {grid: {}, ticks: {callback: words.count}});
  }
  if (unit === 'percent') {
    const callback = (value) => `${Math.round(100 * value)}%`;
    return axisOf(title, 0, undefined, {suggestedMax: 1, grid: {}, ticks: {callback}});
  }
  return timeAxis(title, Math.max(most, -least), undefined, {min: undefined, beginAtZero: true, grid: {}});
}

function drawCurves(figure, {xTitle, yTitle, unit, byRanks, x, curves}) {
  const places = byRanks ? x.map(Math.log2) : x;
  const last = x.length - 1;
  const gap = (places[last] - places[0]) / last || 1;
  const shapes = ['circle', 'rect', 'triangle', 'rectRot'];
  const datasets = curves.map(({name, values, isGuide}, index) => {
    const colour = isGuide ? '#8d99a6' : colours.curves[index % colours.curves.length];
    const heightOf = (value) => unit === 'ratio' ? Math.log2(value) : value;
    return {
      type: 'line',
      label: name,
      data: values.map((value, at) => ({x: places[at], y: heightOf(value)})),
      backgroundColor: colour,
      borderColor: colour,
      borderWidth: 1.5,
      borderDash: isGuide ? [5, 4] : [],
      pointStyle: shapes[index % shapes.length],
      pointRadius: isGuide || x.length > 40 ? 0 : 3.5,
    };
  });
  const say = (value) => (value < 0 ? '−' : '') + words[unit](Math.abs(value));
  const ticks = {includeBounds: false, maxRotation: 0, precision: x.every(Number.isInteger) ? 0 : undefined};

  createPlot(figure, {
    height: 240,
    x: byRanks ? doublingAxis(xTitle, x, x[0], x[last]) :
      axisOf(xTitle, x[0] - gap / 2, x[last] + gap / 2, {ticks}),
    y: valueAxis(yTitle, unit, curves),
    datasets,
    narrowest: gap,
    describe(point) {
      const distances = places.map((place) => Math.abs(place - point.x));
      const at = distances.indexOf(Math.min(...distances));
      return [
        `${xTitle}: ${Number(x[at].toPrecision(9))}`,
        ...curves.map(({name, values}) => Number.isFinite(values[at]) && `${name}: ${say(values[at])}`),
      ];
    },
  });
  setLegend(figure, datasets.map((set) => ({name: set.label, colour: set.backgroundColor})));
}
