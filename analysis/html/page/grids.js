// The heat map and the communication matrix.
/* global addChoice, colours, createPlot, nameOfSteps, numberAxis, rampColour, setLegend */
/* global stepAxis, words */
/* exported drawHeatMap, drawMatrix */
'use strict';

// Where the bins begin on their axis, and where the last ends.
function edgesOf({first, last, size}) {
  const edges = [];
  for (let number = first; number <= last; number += size) {
    edges.push(number - 0.5);
  }
  return [...edges, last + 0.5];
}

// The highest level that any row holds for a while. One slow step would otherwise take up the
// whole colour scale, and hide a rank that is slow throughout.
function lastingPeak(values, columns) {
  let peak = 0;
  for (let first = 0; first < values.length; first += columns) {
    const row = values.slice(first, first + columns).sort((a, b) => b - a);
    peak = Math.max(peak, row[Math.floor(columns / 20)]);
  }
  return peak;
}

function extremesOf(values) {
  const known = values.filter((value) => value !== null);
  return [known.reduce((a, b) => Math.min(a, b)), known.reduce((a, b) => Math.max(a, b))];
}

function linearScale(ramp, low, high) {
  return {ramp, low, high, shareOf: (value) => (value - low) / (high - low)};
}

function heatScale({values, unit}, columns) {
  const [least, most] = extremesOf(values);
  const peak = lastingPeak(values, columns);
  if (unit === 'ratio') {
    const reach = Math.min(Math.max(peak - 1, 0.1), 1);
    return linearScale(colours.diverging, 1 - reach, 1 + reach);
  }
  const high = peak > least && peak > most / 20 ? peak : most;
  // It spans at least a third of its top, or mere noise would look like imbalance.
  return linearScale(colours.rising, Math.min(least, high * 2 / 3), high);
}

function matrixScale({values}) {
  const [least, most] = extremesOf(values.map((value) => value || null));
  if (most < 100 * least) {
    return linearScale(colours.darkening, 0, most);
  }
  const shareOf = (value) => Math.log(value / least) / Math.log(most / least);
  return {ramp: colours.darkening, low: least, high: most, shareOf, note: ', logarithmic'};
}

function legendOf({values, unit}, {ramp, low, high, note = ''}) {
  const above = extremesOf(values)[1] > high ? ' or more' : '';
  return {low: words[unit](low), ramp, high: words[unit](high) + above + note};
}

// `describe` gets a cell's value in words, its row's number, its column, and the column's offset.
function drawGrid(figure, {layers, rows, columnEdges, scaleOf, describe, blank, ...plot}) {
  const rowEdges = edgesOf(rows);
  const columns = columnEdges.length - 1;
  let layer = null;
  let fills = [];

  const chart = createPlot(figure, {
    ...plot,
    narrowest: 4 * (columnEdges[1] - columnEdges[0]),
    draw(context, x, y) {
      const xs = columnEdges.map((edge) => Math.round(x.getPixelForValue(edge)));
      const ys = rowEdges.map((edge) => Math.round(y.getPixelForValue(edge)));
      context.fillStyle = blank.colour;
      context.fillRect(x.left, y.top, x.width, y.height);
      fills.forEach((fill, cell) => {
        const row = Math.floor(cell / columns);
        const column = cell % columns;
        if (fill) {
          context.fillStyle = fill;
          context.fillRect(xs[column], ys[row],
            Math.max(xs[column + 1] - xs[column], 1), Math.max(ys[row + 1] - ys[row], 1));
        }
      });
    },
    describe(point) {
      const row = rowEdges.findIndex((edge) => point.y < edge) - 1;
      const column = columnEdges.findIndex((edge) => point.x < edge) - 1;
      const cell = row * columns + column;
      if (row < 0 || column < 0 || layer.values[cell] === null) {
        return null;
      }
      return describe(`${layer.name}: ${words[layer.unit](layer.values[cell])}`,
        rows.first + row * rows.size + (layer.rowOffsets[cell] || 0),
        column, layer.columnOffsets[cell] || 0);
    },
  });

  function choose(index) {
    layer = layers[index];
    const scale = scaleOf(layer, columns);
    fills = layer.values.map((value) => value !== null && rampColour(scale.ramp, scale.shareOf(value)));
    setLegend(figure, [legendOf(layer, scale), ...(layer.values.includes(null) ? [blank] : [])]);
    chart.update();
  }
  addChoice(figure, layers.map(({name}) => name), choose);
  choose(0);
}

function drawHeatMap(figure, {axis, ranks, layers}) {
  const x = stepAxis(axis);
  drawGrid(figure, {
    height: 60 + Math.min(Math.max(24 * (edgesOf(ranks).length - 1), 100), 400),
    x,
    y: numberAxis('Rank', ranks.first, ranks.last, {reverse: true}),
    layers,
    rows: ranks,
    columnEdges: [...axis.groups.map((group) => group.x - 0.5), x.max],
    scaleOf: heatScale,
    blank: {name: 'Not recorded', colour: '#c9d1d9'},
    describe: (value, rank, column) => [`Rank ${rank}`, nameOfSteps(axis, axis.groups[column]), value],
  });
}

function drawMatrix(figure, {senders, receivers, layers}) {
  const sideOf = (bins) => 60 + Math.min(Math.max(40 * (edgesOf(bins).length - 1), 160), 512);
  drawGrid(figure, {
    height: sideOf(senders),
    width: sideOf(receivers),
    x: numberAxis('Receiving rank', receivers.first, receivers.last),
    y: numberAxis('Sending rank', senders.first, senders.last, {reverse: true}),
    layers,
    rows: senders,
    columnEdges: edgesOf(receivers),
    scaleOf: matrixScale,
    blank: {name: 'No messages', colour: '#f4f6f8'},
    describe: (value, sender, column, offset) =>
      [`Rank ${sender} to rank ${receivers.first + column * receivers.size + offset}`, value],
  });
}
