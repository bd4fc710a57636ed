import { setTimeout as sleep } from 'node:timers/promises';

/** Makes a method wait for a timer after each block, and hold that block's events back until then. */
export function asynchronous(method) {
  let held: object[] | undefined;
  let waiting: Promise<void> | undefined;
  const own = {
    push(samples) {
      held = method.push(samples);
      waiting = sleep(1).then(() => (waiting = undefined));
      return [];
    },
    step() {
      const events = held ?? method.step();
      held = undefined;
      return events;
    },
  };
  return new Proxy(method, {
    get(target, name) {
      if (name === 'waiting') return waiting;
      if (name === 'busy') return held !== undefined || target.busy;
      return own[name] ?? (typeof target[name] === 'function' ? target[name].bind(target) : target[name]);
    },
  });
}
