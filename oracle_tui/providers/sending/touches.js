// Notes what the user presses in a paused job's page, in `memory.touches`. Never what they type.
({ memory }, step) => {
  const touches = (memory.touches = { step, count: 0, pressed: [] });
  let lastPressed = null;

  function note(event) {
    const page = window[Symbol.for("oracle-tui")];
    const [target] = event.composedPath();
    touches.count += 1;
    if (!event.isTrusted || !(target instanceof Element) || target.type === "file") return;
    const editor = page.editables().find((it) => page.holds(it, target));
    if (editor) {
      if (event.type === "input") touches.editor = { mark: page.mark(editor) };
      const modifier = event.ctrlKey || event.metaKey ? "ControlOrMeta+" : "";
      if (event.key === "Enter") touches.key = `${modifier}Enter`;
    } else if (/pointerdown|click/.test(event.type) || /^( |Enter)$/.test(event.key)) {
      const control = page.ancestors(target).find((it) => page.pressables().includes(it));
      if (!control) return;
      const described = { mark: page.mark(control), text: page.text(control).slice(0, 400) };
      if (control !== lastPressed) touches.pressed.push(described);
      [lastPressed, touches.key] = [control, null];
    }
  }

  memory.listening?.abort();
  const { signal } = (memory.listening = new AbortController());
  for (const type of ["pointerdown", "keydown", "click", "input", "change", "drop"])
    addEventListener(type, note, { capture: true, signal });
}
