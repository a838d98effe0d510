// Turns drags, pinches and the wheel into panning and zooming.
"use strict";

/** A mouse that moves less than this many pixels is clicking. */
const CLICK_SLACK = 4;

/** `camera` has `pan(dx, dy)` and `zoom(factor, x, y)`, in the frame's pixels. */
function followGestures(frame, camera) {
  const pressed = new Map();
  let travelled = 0;
  const place = ({ clientX, clientY }) => {
    const { left, top } = frame.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  };
  const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

  frame.onpointerdown = (event) => {
    if (event.isPrimary) pressed.clear();
    pressed.set(event.pointerId, place(event));
    travelled = 0;
  };
  frame.onpointerup = frame.onpointercancel = (event) => pressed.delete(event.pointerId);
  frame.onpointermove = (event) => {
    const [before, after] = [pressed.get(event.pointerId), place(event)];
    if (!before || !event.buttons) return;
    const other = [...pressed.values()].find((point) => point !== before);
    pressed.set(event.pointerId, after);
    camera.pan((after.x - before.x) / pressed.size, (after.y - before.y) / pressed.size);
    if (other && distance(before, other) > 0) {
      camera.zoom(distance(after, other) / distance(before, other), (after.x + other.x) / 2, (after.y + other.y) / 2);
    }
    // Capturing sends the click to the frame, so the end of a drag selects no state.
    travelled += distance(before, after);
    if (event.pointerType === "mouse" && travelled > CLICK_SLACK) frame.setPointerCapture(event.pointerId);
  };
  // A plain wheel is left to scroll the page. Browsers report a touchpad's pinch as a wheel with Ctrl.
  frame.onwheel = (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const { x, y } = place(event);
    camera.zoom(Math.exp(-Math.min(Math.max(event.deltaY, -25), 25) / 100), x, y);
  };
}
