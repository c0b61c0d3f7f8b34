// Finds a site's controls in the page. Also registered as Playwright's `control=` selector engine.
({
  isShown(element) {
    if (!element.checkVisibility({ visibilityProperty: true })) return false;
    if (element.closest('[inert], form[aria-hidden="true"]')) return false;
    // A spare composer may be folded up or parked off the page.
    const box = element.closest("form")?.getClientRects()[0];
    return !box || (box.width * box.height > 1 && box.right + scrollX > 0 && box.bottom + scrollY > 0);
  },

  match(selector, root) {
    const [, css, words] = /^(.*?)(?: \/(.*)\/)?$/s.exec(selector);
    const [outer, inner] = css.split(" >> ");
    const shown = [...root.querySelectorAll(outer)].filter(this.isShown);
    const found = inner ? new Set(shown.flatMap((it) => [...it.querySelectorAll(inner)])) : shown;
    return [...found].filter((it) => !words || new RegExp(words, "i").test(this.text(it)));
  },

  // The matches of the first selector that has any.
  find(selectors, root = document, accept = () => true) {
    for (const selector of selectors) {
      const found = this.match(selector, root).filter(accept);
      if (found.length) return found;
    }
    return [];
  },

  // What a person would read in it, without the parts that `skip` picks.
  text(element, skip = () => false) {
    const words = (node) => {
      if (node.nodeType === Node.TEXT_NODE) return node.data;
      const isSilent = node.matches?.('[aria-hidden="true"], [hidden], script, style') ?? true;
      return isSilent || skip(node) ? "" : [...node.childNodes].map(words).join(" ");
    };
    return [...element.childNodes].map(words).join(" ").replace(/\s+/g, " ").trim();
  },

  describe(element) {
    const attributes = [...element.attributes].filter(({ name }) => /^(aria|data)-/.test(name));
    const notes = (element.getAttribute("aria-describedby") ?? "").split(" ");
    return {
      text: this.text(element).slice(0, 400),
      description: notes.map((id) => document.getElementById(id)?.textContent ?? "").join(" "),
      attributes: Object.fromEntries(attributes.map(({ name, value }) => [name, value])),
      enabled: !element.matches(':disabled, [aria-disabled="true"], [role^="menuitem"][data-disabled], [inert] *'),
    };
  },

  look(controls) {
    const describeAll = ([name, selectors]) => [name, this.find(selectors).map(this.describe, this)];
    return JSON.stringify(Object.fromEntries(Object.entries(controls).map(describeAll)));
  },

  // Resolves once the controls differ from `before`, or after `seconds`.
  watch({ controls, before, seconds, pause }) {
    const now = this.look(controls);
    if (now !== before || seconds <= 0) return now;
    return new Promise((resolve) => {
      let pending;
      const check = (isLast) => {
        pending = undefined;
        const now = this.look(controls);
        if (now === before && !isLast) return;
        observer.disconnect();
        clearTimeout(deadline);
        resolve(now);
      };
      const observer = new MutationObserver(() => (pending ??= setTimeout(check, pause)));
      const deadline = setTimeout(check, seconds * 1000, true);
      observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
    });
  },

  queryAll(root, selectors) {
    return this.find(JSON.parse(selectors));
  },

  query(root, selectors) {
    return this.queryAll(root, selectors)[0] ?? null;
  },
})
