// What all charts share. Chart.js lays them out and draws their axes; a chart has either its
// datasets, or a `draw` for marks that Chart.js does not have.
/* global addZoom, words */
/* exported addElement, axisOf, numberAxis, stepAxis, timeAxis, addChoice, setLegend, createPlot */
'use strict';

function addElement(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function axisOf(title, min, max, more) {
  return {
    type: 'linear', min, max, offset: false, title: {display: true, text: title},
    grid: {drawOnChartArea: false, offset: false}, ...more,
  };
}

// For ranks and steps, each of which is drawn from half below its number to half above.
function numberAxis(title, first, last, more = {}) {
  return axisOf(title, first - 0.5, last + 0.5, {
    ticks: {precision: 0, includeBounds: false, maxRotation: 0, autoSkipPadding: 12},
    afterBuildTicks(scale) {
      scale.ticks = scale.ticks.filter(({value}) => Number.isInteger(value));
    },
    ...more,
  });
}

function stepAxis({title, groups}, more) {
  const last = groups[groups.length - 1];
  return numberAxis(title, groups[0].x, last.x + last.count - 1, more);
}

// From 0 to `max` seconds, or to whatever the data needs; `typical` decides the unit.
function timeAxis(title, typical, max, more) {
  const unit = words.timeUnit(typical);
  const callback = (value) => Number((value / unit.seconds).toPrecision(8)).toString();
  return axisOf(`${title} (${unit.name})`, 0, max, {
    ticks: {callback, includeBounds: false, maxRotation: 0, maxTicksLimit: 9},
    ...more,
  });
}

function addChoice(figure, names, choose) {
  const select = addElement(figure.querySelector('figcaption'), 'select', {title: 'Quantity'});
  names.forEach((name) => addElement(select, 'option', {textContent: name}));
  select.addEventListener('change', () => choose(select.selectedIndex));
}

// An entry is {name, colour}, or {low, ramp, high} for a colour scale.
function setLegend(figure, entries) {
  const legend = figure.querySelector('.legend');
  legend.replaceChildren();
  for (const {name, colour, low, ramp, high} of entries) {
    const entry = addElement(legend, 'span', {textContent: ramp ? low : ''});
    const swatch = addElement(entry, 'i', {className: ramp ? 'ramp' : ''});
    swatch.style.background = ramp ? `linear-gradient(to right, ${ramp})` : colour;
    entry.append(ramp ? high : name);
  }
}

// The axes' values under the pointer, or null outside the plotting area.
function pointOf(chart, event) {
  const box = chart.canvas.getBoundingClientRect();
  const pixel = {x: event.clientX - box.left, y: event.clientY - box.top};
  return chart.isPointInArea(pixel) ?
    {x: chart.scales.x.getValueForPixel(pixel.x), y: chart.scales.y.getValueForPixel(pixel.y)} :
    null;
}

function addTooltip(chart, describe) {
  const tooltip = document.getElementById('tooltip');
  chart.canvas.addEventListener('pointermove', (event) => {
    const point = pointOf(chart, event);
    const lines = point && describe(point);
    tooltip.hidden = !lines;
    if (lines) {
      tooltip.textContent = lines.filter(Boolean).join('\n');
      // Measured at the left edge, where nothing squeezes it.
      tooltip.style.left = '0';
      const beside = (at, size, room) => Math.max(0, at + 14 + size > room ? at - 14 - size : at + 14);
      const {clientWidth, clientHeight} = document.documentElement;
      tooltip.style.top = `${beside(event.clientY, tooltip.offsetHeight, clientHeight)}px`;
      tooltip.style.left = `${beside(event.clientX, tooltip.offsetWidth, clientWidth)}px`;
    }
  });
  chart.canvas.addEventListener('pointerleave', () => {
    tooltip.hidden = true;
  });
}

// `describe(point)` gives a tooltip's lines, and `rangeAt(point)` the range that a click zooms to.
function createPlot(figure, {height, width, x, y, datasets = [], draw, describe, narrowest, rangeAt}) {
  const frame = addElement(figure, 'div', {className: 'plot'});
  Object.assign(frame.style, {height: `${height}px`, maxWidth: width ? `${width}px` : ''});
  addElement(figure, 'div', {className: 'legend'});
  figure.append(figure.querySelector('p'));
  const canvas = addElement(frame, 'canvas', {tabIndex: 0});
  canvas.setAttribute('role', 'img');
  canvas.setAttribute('aria-label', figure.querySelector('h2').textContent);

  const marks = {
    id: 'marks',
    afterDatasetsDraw({ctx, chartArea, scales}) {
      Chart.helpers.clipArea(ctx, chartArea);
      draw(ctx, scales.x, scales.y);
      Chart.helpers.unclipArea(ctx);
    },
  };
  const chart = new Chart(canvas, {
    type: 'bar',
    data: {datasets},
    options: {
      animation: false,
      events: [],
      maintainAspectRatio: false,
      scales: {x, y},
      plugins: {legend: {display: false}, tooltip: {enabled: false}},
    },
    plugins: draw ? [marks] : [],
  });
  addTooltip(chart, describe);
  addZoom(figure, chart, narrowest, (event) => {
    const point = rangeAt && pointOf(chart, event);
    return point && rangeAt(point);
  });
  return chart;
}
