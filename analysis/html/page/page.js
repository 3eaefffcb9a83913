// The tabs and the copy buttons. A tab's charts are drawn when it is first opened.
/* global colours, drawCurves, drawFlameGraph, drawHeatMap, drawMatrix, drawSteps, drawTimeline */
'use strict';

const data = JSON.parse(document.getElementById('charts').textContent);
const tabs = [...document.querySelectorAll('[role=tab]')];

// By the figures' data-chart.
const painters = {
  steps: (figure) => drawSteps(figure, data.steps, data.steps.parts, colours.parts),
  plainSteps: (figure) => drawSteps(figure, data.steps, data.steps.parts, colours.parts,
    ['Computing', 'Waiting for other cores, or exchanging data', 'Reading and writing files']),
  phaseSteps: (figure) => drawSteps(figure, data.steps, data.steps.phases, colours.phases),
  iterations: (figure) => drawCurves(figure, {
    xTitle: data.steps.axis.title,
    yTitle: 'Iterations',
    unit: 'count',
    x: data.steps.axis.groups.map((group) => group.x),
    curves: [{name: 'Iterations', values: data.steps.iterations}],
  }),
  heatMap: (figure) => drawHeatMap(figure, data.heatMap),
  flameGraph: (figure) => drawFlameGraph(figure, data.flameGraph),
  matrix: (figure) => drawMatrix(figure, data.matrix),
  timeline: (figure) => drawTimeline(figure, data.timeline),
  curves: (figure) => drawCurves(figure, data.curves[[...figure.parentNode.children].indexOf(figure)]),
};

function openTab(chosen) {
  for (const tab of tabs) {
    tab.setAttribute('aria-selected', tab === chosen);
    tab.tabIndex = tab === chosen ? 0 : -1;
    document.getElementById(tab.getAttribute('aria-controls')).hidden = tab !== chosen;
  }
  for (const figure of document.querySelectorAll('[role=tabpanel]:not([hidden]) figure')) {
    if (!figure.querySelector('canvas')) {
      painters[figure.dataset.chart](figure);
    }
  }
}

function openLinkedTab() {
  openTab(tabs.find((tab) => `#${tab.dataset.role}` === location.hash) ||
    tabs.find((tab) => tab.getAttribute('aria-selected') === 'true'));
}

function chooseTab(tab) {
  history.replaceState(null, '', `#${tab.dataset.role}`);
  openTab(tab);
  tab.focus();
}

async function copyChange(button) {
  const code = button.closest('.change').querySelector('code');
  const say = (text) => button.replaceChildren(text);
  try {
    await navigator.clipboard.writeText(code.textContent);
    say('Copied');
  } catch (error) {
    // A page served over plain HTTP has no clipboard.
    getSelection().selectAllChildren(code);
    say('Selected: press Ctrl+C');
  }
  setTimeout(say, 3000, 'Copy');
}

tabs.forEach((tab, index) => {
  tab.addEventListener('click', () => chooseTab(tab));
  tab.addEventListener('keydown', (event) => {
    const next = {ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: -1}[event.key];
    if (next !== undefined && !event.altKey) {
      event.preventDefault();
      chooseTab(tabs[(next + tabs.length) % tabs.length]);
    }
  });
});
for (const button of document.querySelectorAll('.change button')) {
  button.addEventListener('click', () => copyChange(button));
}
Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
Chart.defaults.font.size = 11;
Chart.defaults.color = '#586675';
addEventListener('hashchange', openLinkedTab);
openLinkedTab();
