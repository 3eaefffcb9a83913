// Time per step, as stacked bars.
/* global colours, createPlot, nameOfSteps, setLegend, stepAxis, timeAxis, words */
/* exported drawSteps */
'use strict';

// `names` replaces the series' own, by colour.
function drawSteps(figure, {axis, longest}, series, palette, names = []) {
  const {groups} = axis;
  const size = groups[0].count;
  const pointsOf = (values) => values.map((y, index) => ({x: groups[index].x + (size - 1) / 2, y}));
  const datasets = series.map(({name, colour, seconds}) => ({
    label: names[colour] || name,
    data: pointsOf(seconds),
    backgroundColor: palette[colour],
    categoryPercentage: 1,
    barPercentage: groups.length > 100 ? 1 : 0.85,
    stack: 'bars',
    order: 1,
  }));
  if (size > 1) {
    datasets.push({
      type: 'line',
      label: 'Longest',
      data: pointsOf(longest),
      backgroundColor: colours.ink,
      borderColor: colours.ink,
      borderWidth: 1,
      pointRadius: 0,
      stack: 'line',
    });
  }

  createPlot(figure, {
    height: 220,
    x: stepAxis(axis, {stacked: true}),
    y: timeAxis('Wall time', Math.max(...longest), undefined, {stacked: true, grid: {}}),
    datasets,
    narrowest: 4 * size,
    describe({x}) {
      const index = groups.findIndex((group) => x < group.x + group.count - 0.5);
      return index < 0 ? null : [
        nameOfSteps(axis, groups[index]),
        ...datasets.map(({label, data}) => `${label}: ${words.seconds(data[index].y)}`),
      ];
    },
  });
  setLegend(figure, datasets.map((set) => ({name: set.label, colour: set.backgroundColor})));
}
