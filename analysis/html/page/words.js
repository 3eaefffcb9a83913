// Numbers as a person reads them.
/* exported words, nameOfSteps */
'use strict';

function threeDigits(value) {
  return Number(value.toPrecision(3)).toLocaleString('en', {maximumSignificantDigits: 3});
}

const words = {
  // The unit in which this duration reads best.
  timeUnit(seconds) {
    if (seconds < 1e-3) {
      return {name: 'µs', seconds: 1e-6};
    }
    if (seconds < 1) {
      return {name: 'ms', seconds: 1e-3};
    }
    return seconds < 7200 ? {name: 's', seconds: 1} : {name: 'h', seconds: 3600};
  },
  seconds(value) {
    const unit = words.timeUnit(value);
    return value === 0 ? '0' : `${threeDigits(value / unit.seconds)} ${unit.name}`;
  },
  bytes(value) {
    const units = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB', 'EiB'];
    const power = Math.floor(Math.log2(Math.max(value, 1)) / 10);
    return `${threeDigits(value / 1024 ** power)} ${units[power]}`;
  },
  count: (value) => value.toLocaleString('en', {maximumFractionDigits: 1}),
  ratio: (value) => `${value.toFixed(2)} ×`,
  percent: (share) => `${(100 * share).toFixed(1)}%`,
};

function nameOfSteps(axis, group) {
  const noun = axis.ofSteps ? 'Step' : 'Slice';
  const time = group.time === null ? 'unknown' : Number(group.time.toPrecision(6));
  const end = axis.ofSteps ? `time ${time}` : `${time} s`;
  return group.count === 1 ? `${noun} ${group.first}, ending at ${end}` :
    `${noun}s ${group.first} to ${group.last}, ending at ${end}`;
}
