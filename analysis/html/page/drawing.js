// Colours, and marks on a canvas.
/* exported colours, rampColour, drawLabel, drawArrow */
'use strict';

// Okabe and Ito's palette, and viridis: both are made for colour-blind readers.
const colours = {
  ink: '#1b2733',
  parts: ['#0072b2', '#e69f00', '#009e73'],
  phases: ['#b8c4cf', '#56b4e9', '#0072b2', '#009e73', '#cc79a7', '#f0e442', '#e69f00', '#d55e00'],
  curves: ['#0072b2', '#d55e00', '#009e73', '#cc79a7', '#e69f00', '#56b4e9', '#1b2733', '#8d99a6'],
  states: ['#b5dcf3', '#e69f00', '#b84a00'],
  rising: ['#440154', '#472d7b', '#3b528b', '#2c728e', '#21918c', '#28ae80', '#5ec962', '#addc30',
    '#fde725'],
  darkening: ['#b5dcf3', '#56b4e9', '#0072b2', '#12283c'],
  diverging: ['#0072b2', '#8cc4e6', '#f3f3f1', '#f0b077', '#b84a00'],
};

// The colour at `share`, from 0 to 1, along a list of colours.
function rampColour(ramp, share) {
  const position = Math.min(Math.max(share, 0), 1) * (ramp.length - 1);
  const low = Math.min(Math.floor(position), ramp.length - 2);
  const channel = (at) => {
    const [from, to] = [low, low + 1].map((index) => parseInt(ramp[index].substr(at, 2), 16));
    return Math.round(from + (to - from) * (position - low));
  };
  return `rgb(${channel(1)},${channel(3)},${channel(5)})`;
}

// Writes as much of `text` as fits between `left` and `right`, legibly on `background`.
function drawLabel(context, text, left, right, y, background) {
  const room = right - left - 8;
  if (room < 18) {
    return;
  }
  context.font = `11px ${Chart.defaults.font.family}`;
  const width = context.measureText(text).width;
  const {r, g, b} = Chart.helpers.color(background).rgb;
  context.fillStyle = 0.3 * r + 0.59 * g + 0.11 * b < 128 ? '#fff' : colours.ink;
  context.textBaseline = 'middle';
  const letters = Math.floor(text.length * room / width) - 2;
  context.fillText(width <= room ? text : `${text.slice(0, Math.max(letters, 1))}…`, left + 4, y, room);
}

function drawArrow(context, x, fromY, toY) {
  const back = toY > fromY ? -6 : 6;
  context.fillStyle = colours.ink;
  context.fillRect(x - 0.5, Math.min(fromY, toY), 1, Math.abs(toY - fromY));
  context.beginPath();
  context.arc(x, fromY, 2, 0, 2 * Math.PI);
  context.moveTo(x, toY);
  context.lineTo(x - 3.5, toY + back);
  context.lineTo(x + 3.5, toY + back);
  context.fill();
}
