// Zooming and panning along a chart's x axis, by pointer and by keyboard.
/* global addElement */
/* exported addZoom */
'use strict';

// Calls `select(from, to)` after a drag across the chart, and `click(event)` after none.
function addDragging(chart, select, click) {
  const {canvas} = chart;
  const band = addElement(canvas.parentElement, 'div', {className: 'selection', hidden: true});
  let start = null;
  const pixelOf = (event) => Math.min(chart.chartArea.right,
    Math.max(chart.chartArea.left, event.clientX - canvas.getBoundingClientRect().left));
  const finish = () => {
    start = null;
    band.hidden = true;
  };

  canvas.addEventListener('pointerdown', (event) => {
    if (event.button === 0) {
      start = pixelOf(event);
      canvas.setPointerCapture(event.pointerId);
    }
  });
  canvas.addEventListener('pointermove', (event) => {
    if (start !== null) {
      const now = pixelOf(event);
      band.hidden = Math.abs(now - start) < 5;
      Object.assign(band.style, {
        left: `${Math.min(start, now)}px`,
        width: `${Math.abs(now - start)}px`,
        top: `${chart.chartArea.top}px`,
        height: `${chart.chartArea.height}px`,
      });
    }
  });
  canvas.addEventListener('pointerup', (event) => {
    if (start !== null && band.hidden) {
      click(event);
    } else if (start !== null) {
      const ends = [start, pixelOf(event)].map((pixel) => chart.scales.x.getValueForPixel(pixel));
      select(Math.min(...ends), Math.max(...ends));
    }
    finish();
  });
  canvas.addEventListener('pointercancel', finish);
}

// `rangeAt(event)` is where a click leads, if anywhere.
function addZoom(figure, chart, narrowest, rangeAt) {
  const {min: first, max: last} = chart.scales.x;
  const out = Object.assign(document.createElement('button'),
    {type: 'button', textContent: 'Zoom out', hidden: true});
  figure.querySelector('h2').after(out);

  function show(from, to) {
    const width = Math.min(Math.max(to - from, narrowest), last - first);
    const min = Math.max(first, Math.min((from + to - width) / 2, last - width));
    Object.assign(chart.options.scales.x, {min, max: min + width});
    out.hidden = width === last - first;
    chart.update();
  }
  const showAll = () => show(first, last);

  addDragging(chart, show, (event) => {
    const range = rangeAt(event);
    if (range) {
      show(...range);
    }
  });
  out.addEventListener('click', () => {
    showAll();
    chart.canvas.focus({preventScroll: true});
  });
  chart.canvas.addEventListener('dblclick', showAll);
  chart.canvas.addEventListener('keydown', (event) => {
    const {min, max} = chart.scales.x;
    const step = (max - min) / 4;
    const range = {
      '+': [min + step, max - step],
      '=': [min + step, max - step],
      '-': [min - 2 * step, max + 2 * step],
      '0': [first, last],
      'ArrowLeft': [min - step, max - step],
      'ArrowRight': [min + step, max + step],
    }[event.key];
    if (range && !event.ctrlKey && !event.metaKey && !event.altKey) {
      event.preventDefault();
      show(...range);
    }
  });
}
