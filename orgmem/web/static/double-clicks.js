// The second half of a double click must not act on whatever has slid under the pointer since the first.

const MILLISECONDS = 550;
const PIXELS = 8;

/** Drop a click on a button if, a moment ago and at the same place, another button was clicked. */
export function guardAgainstDoubleClicks() {
  let first = null;
  const onClick = (event) => {
    const button = event.target.closest("button");
    if (button && first && button !== first.button && repeats(first.event, event)) {
      event.preventDefault();
      event.stopPropagation();
    } else first = button && { button, event };
  };
  addEventListener("click", onClick, { capture: true });
  for (const name of ["input", "keydown", "hashchange"]) addEventListener(name, () => (first = null), { capture: true });
}

/** Wrap a key's action so that holding the key, or pressing it twice in a hurry, acts once. */
export function onceForDoublePress(action) {
  let last = -Infinity;
  return (event) => {
    if (event.repeat || event.timeStamp - last < MILLISECONDS) return;
    last = event.timeStamp;
    action();
  };
}

function repeats(first, second) {
  const distance = Math.hypot(second.clientX - first.clientX, second.clientY - first.clientY);
  const isByKeyboard = second.detail === 0;
  return !isByKeyboard && distance < PIXELS && (second.detail > 1 || second.timeStamp - first.timeStamp < MILLISECONDS);
}
