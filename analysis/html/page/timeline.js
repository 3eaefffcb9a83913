// One traced step: a lane for each rank, and who waited for whom.
/* global colours, createPlot, drawArrow, drawLabel, numberAxis, setLegend, timeAxis, words */
/* exported drawTimeline */
'use strict';

const stateNames = ['Compute', 'MPI transfer', 'Waiting'];
const waiting = 2;

// Each pixel shows its states' shares of the time, stacked, so that thousands of short calls
// look like what they add up to.
function drawLane(context, spans, x, top, height) {
  const left = Math.floor(x.left);
  const pixels = Math.ceil(x.right) - left;
  const shares = stateNames.map(() => new Float32Array(pixels));
  for (const span of spans) {
    const from = Math.max(x.getPixelForValue(span.begin) - left, 0);
    const to = Math.min(x.getPixelForValue(span.end) - left, pixels);
    for (let pixel = Math.floor(from); pixel < to; ++pixel) {
      shares[span.state][pixel] += Math.min(to, pixel + 1) - Math.max(from, pixel);
    }
  }
  const bottoms = new Float32Array(pixels).fill(top + height);
  shares.forEach((ofState, state) => {
    context.fillStyle = colours.states[state];
    ofState.forEach((share, pixel) => {
      if (share > 0) {
        bottoms[pixel] -= share * height;
        context.fillRect(left + pixel, bottoms[pixel], 1, share * height);
      }
    });
  });
}

// Labels the spans that are wide enough, and returns the waits among them.
function labelLane(context, spans, x, middle, height) {
  const waits = [];
  for (const span of spans) {
    const left = Math.max(x.getPixelForValue(span.begin), x.left);
    const right = Math.min(x.getPixelForValue(span.end), x.right);
    if (height >= 12 && right - left > 70) {
      const waitsFor = `${right - left > 100 ? 'waits ' : ''}for ${span.culprit}`;
      const text = span.state === waiting ? waitsFor : span.call || span.scope;
      drawLabel(context, text, left, right, middle, colours.states[span.state]);
    }
    if (span.state === waiting && right - left > 6 && span.end <= x.max) {
      waits.push({culprit: span.culprit, x: right, y: middle, width: right - left});
    }
  }
  return waits;
}

function drawTimeline(figure, {length, names, lanes: packed}) {
  const lanes = packed.map(({spans}) => spans.map(([begin, size, state, scope, call, culprit]) => ({
    begin: begin / 1e9, end: (begin + size) / 1e9, state, scope: names[scope], call: names[call], culprit,
  })));
  const ranks = packed.map(({rank}) => rank);

  createPlot(figure, {
    height: 60 + Math.min(60 * lanes.length, Math.max(17 * lanes.length, 240)),
    x: timeAxis('Wall time', length, length),
    y: numberAxis('Rank', 0, lanes.length - 1, {
      reverse: true,
      ticks: {autoSkip: false, callback: (lane) => ranks[lane]},
      afterBuildTicks(scale) {
        scale.ticks = ranks.map((rank, value) => ({value}));
      },
    }),
    narrowest: 1e-6,
    draw(context, x, y) {
      const height = Math.round(0.76 * y.height / lanes.length);
      const waits = lanes.flatMap((spans, lane) => {
        const middle = y.getPixelForValue(lane);
        drawLane(context, spans, x, Math.round(middle - height / 2), height);
        return labelLane(context, spans, x, middle, height);
      });
      // More arrows than these would hide the lanes.
      const longest = waits.filter(({culprit}) => ranks.includes(culprit))
        .sort((a, b) => b.width - a.width).slice(0, 16 + 5 * lanes.length);
      for (const wait of longest) {
        drawArrow(context, wait.x, y.getPixelForValue(ranks.indexOf(wait.culprit)), wait.y);
      }
    },
    describe({x, y}) {
      const lane = Math.round(y);
      const span = (lanes[lane] || []).find(({begin, end}) => x >= begin && x <= end);
      return span && [
        span.state === waiting ? `Rank ${ranks[lane]} waits for rank ${span.culprit}` :
          `Rank ${ranks[lane]}: ${stateNames[span.state]}`,
        words.seconds(span.end - span.begin) + (span.call && ` in ${span.call}`),
        `Scope: ${span.scope}`,
      ];
    },
  });
  setLegend(figure, stateNames.map((name, state) => ({name, colour: colours.states[state]})));
}
