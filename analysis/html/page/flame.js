// The scopes as a flame graph, with the root on top.
/* global colours, createPlot, drawLabel, setLegend, timeAxis, words */
/* exported drawFlameGraph */
'use strict';

function drawFrame(context, frame, x, y) {
  const start = x.getPixelForValue(frame.begin);
  const end = x.getPixelForValue(frame.begin + frame.total);
  const [left, right] = [Math.max(start, x.left), Math.min(end, x.right)];
  if (right <= left) {
    return;
  }
  const top = Math.round(y.getPixelForValue(frame.depth));
  const height = Math.round(y.getPixelForValue(frame.depth + 1)) - top - 1;
  const width = right - left > 3 ? right - left - 1 : right - left;
  context.fillStyle = colours.phases[frame.phase];
  context.fillRect(left, top, width, height);
  context.fillStyle = colours.ink;
  context.fillRect(left, top + height - 4, width * frame.mpi / frame.total, 4);
  drawLabel(context, frame.name, left, right, top + height / 2 - 1, colours.phases[frame.phase]);
}

function drawFlameGraph(figure, {frames, phases}) {
  const rows = Math.max(...frames.map(({depth}) => depth)) + 1;
  const {total} = frames[0];
  const frameAt = ({x, y}) => frames.find((frame) =>
    frame.depth === Math.floor(y) && x >= frame.begin && x <= frame.begin + frame.total);

  createPlot(figure, {
    height: 56 + 28 * rows,
    x: timeAxis('Time, mean over the ranks', total, total),
    y: {type: 'linear', min: 0, max: rows, reverse: true, display: false},
    narrowest: total * 1e-6,
    draw: (context, x, y) => frames.forEach((frame) => drawFrame(context, frame, x, y)),
    describe(point) {
      const frame = frameAt(point);
      return frame && [
        frame.name,
        `${words.seconds(frame.total)}, ${words.percent(frame.share)} of the run`,
        `Without its children: ${words.seconds(frame.self)}`,
        `In MPI: ${words.seconds(frame.mpi)}`,
        frame.io > 0 && `In I/O: ${words.seconds(frame.io)}`,
        frame.entries > 0 && `Entries: ${words.count(frame.entries)}`,
      ];
    },
    rangeAt(point) {
      const frame = frameAt(point);
      return frame && [frame.begin, frame.begin + frame.total];
    },
  });
  setLegend(figure, phases.map((name, phase) => ({name, colour: colours.phases[phase]}))
    .filter((entry, phase) => frames.some((frame) => frame.phase === phase)));
}
