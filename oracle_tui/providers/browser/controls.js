// Describes, watches and presses a page's elements. With `meaning.js`, it is the `page` that
// `Tab.run` hands to a script.
({
  // Walking the page, through its open shadow roots and its own frames.

  parent(node) {
    const above = node.parentNode;
    return node.assignedSlot ?? node.parentElement ?? above?.host ?? above?.defaultView?.frameElement ?? null;
  },

  inside: (element) => element.shadowRoot ?? element.contentDocument,

  ancestors(element) {
    const found = [];
    for (let it = element; it; it = this.parent(it)) found.push(it);
    return found;
  },

  closest(element, css) {
    return this.ancestors(element).find((it) => it.matches(css)) ?? null;
  },

  holds(outer, inner) {
    return Boolean(outer && inner) && (outer.contains(inner) || this.ancestors(inner).includes(outer));
  },

  all(css, root = document) {
    const hosts = this.cached("hosts", root, () => [root, ...root.querySelectorAll("*")].filter(this.inside));
    return [...root.querySelectorAll(css), ...hosts.flatMap((it) => this.all(css, this.inside(it)))];
  },

  // Keeps a result until the running script ends or waits, since the page cannot change meanwhile.
  cached(kind, subject, compute) {
    if (!this.cache) queueMicrotask(() => (this.cache = null));
    const results = ((this.cache ??= {})[kind] ??= new Map());
    if (!results.has(subject)) results.set(subject, compute());
    return results.get(subject);
  },

  isShown(element) {
    if (!element.checkVisibility({ visibilityProperty: true })) return false;
    if (this.closest(element, '[inert], form[aria-hidden="true"]')) return false;
    // A spare composer may be folded up or parked off the page.
    const box = element.closest("form")?.getClientRects()[0];
    return !box || (box.width * box.height > 1 && box.right + scrollX > 0 && box.bottom + scrollY > 0);
  },

  // Finding. A selector is CSS, `A >> B`, `A /words/`, or `@name` for a finder of `meaning.js`.

  match(selector, root) {
    if (selector.startsWith("@")) {
      const found = this.cached("finder", selector, () => this.finders[selector.slice(1)].call(this));
      return found.filter((it) => root === document || this.holds(root, it));
    }
    const [, css, words] = /^(.*?)(?: \/(.*)\/)?$/s.exec(selector);
    const [outer, inner] = css.split(" >> ");
    const shown = this.all(outer, root).filter(this.isShown, this);
    const found = inner ? new Set(shown.flatMap((it) => this.all(inner, it))) : shown;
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

  control(name) {
    return this.find(this.known.controls[name]);
  },

  // A number that stands for an element for as long as it is in the page.
  key(element) {
    const memory = this.memory;
    memory.keys ??= new WeakMap();
    memory.elements ??= [];
    if (!memory.keys.has(element)) memory.keys.set(element, memory.elements.push(new WeakRef(element)));
    return memory.keys.get(element);
  },

  element(key) {
    const element = this.memory.elements?.[key - 1]?.deref();
    return element?.isConnected ? element : null;
  },

  // Describing.

  // The text nodes that a person would read in it, without the parts that `skip` picks.
  textNodes(element, skip = () => false) {
    const within = (node) => {
      if (node.nodeType === Node.TEXT_NODE) return node.data.trim() ? [node] : [];
      const isSilent = node.matches?.('[aria-hidden="true"], [hidden], script, style, svg') ?? true;
      return isSilent || skip(node) ? [] : children(node).flatMap(within);
    };
    const children = (node) =>
      node.assignedNodes?.({ flatten: true }) ?? [...(node.shadowRoot ?? node).childNodes];
    return children(element).flatMap(within);
  },

  text(element, skip) {
    return this.textNodes(element, skip).map((it) => it.data).join(" ").replace(/\s+/g, " ").trim();
  },

  // Its first line, without the hints that follow in another style.
  title(element) {
    const lines = this.textNodes(element).map((node) => {
      const range = new Range();
      range.selectNode(node);
      const { color, fontSize, opacity } = getComputedStyle(this.parent(node));
      return { text: node.data, top: range.getBoundingClientRect().top, style: color + fontSize + opacity };
    });
    const first = lines.find((it) => /\p{L}{2}|\p{Lo}/u.test(it.text)) ?? lines[0];
    const alike = lines.filter((it) => it.style === first.style && Math.abs(it.top - first.top) < 4);
    return alike.map((it) => it.text).join(" ").replace(/\s+/g, " ").trim();
  },

  referred(element, attribute) {
    const ids = element.getAttribute(attribute)?.split(" ") ?? [];
    return ids.map((id) => element.getRootNode().getElementById?.(id)?.textContent ?? "").join(" ").trim();
  },

  // What it is called, apart from its text.
  name(element) {
    const own = (it) => ["aria-label", "title", "placeholder", "alt"].map((name) => it.getAttribute(name)).find(Boolean);
    const icon = element.querySelector("svg > title")?.textContent ?? own(element.querySelector("img, svg") ?? element);
    return own(element) || this.referred(element, "aria-labelledby") || icon || "";
  },

  // The words in its ids and in its icon's markup. Programmers write these, so they are English.
  hints(element) {
    const icons = [...element.querySelectorAll("svg, use, img, i, [class*=icon]")].slice(0, 4);
    const ids = [...element.attributes].filter(({ name }) => /^(id|name|value|data-)/.test(name));
    const looks = icons.flatMap((it) => ["class", "href", "data-icon"].map((name) => it.getAttribute(name) ?? ""));
    const words = [...ids.map(({ name, value }) => `${name} ${value}`), ...looks].join(" ");
    return words.replace(/([a-z])([A-Z])/g, "$1 $2").replace(/[^a-z]+/gi, " ").slice(0, 300);
  },

  // A description that outlasts a load of the page, by which a proven control is remembered.
  mark(element) {
    const icon = element.querySelector("svg");
    const drawing = [...(icon?.innerHTML.replace(/ (id|class)="[^"]*"/g, "") ?? "")];
    const checksum = drawing.reduce((sum, it) => (sum * 31 + it.codePointAt(0)) % 1e6, 0);
    const facts = ["role", "type", "accept", "aria-haspopup"].map((it) => element.getAttribute(it));
    return [element.localName, ...facts, this.name(element), checksum].filter(Boolean).join("|");
  },

  isEnabled: (element) =>
    !(element.control ?? element).matches(
      ':disabled, [aria-disabled="true"], [data-disabled]:not([data-disabled="false"]), [inert] *',
    ),

  describe(element) {
    const attributes = [...element.attributes].filter(({ name }) => /^(aria|data)-/.test(name));
    return {
      text: (element.matches(this.FIELD_WITH_LIST) ? element.value : this.text(element)).slice(0, 400),
      attributes: Object.fromEntries(attributes.map(({ name, value }) => [name, value])),
      enabled: this.isEnabled(element),
    };
  },

  // Watching.

  look(controls) {
    this.cache = null;
    const describeAll = ([name, selectors]) => {
      const describe = this.known.describedFully.includes(name) ? this.describeFully : this.describe;
      return [name, this.find(selectors).map(describe, this)];
    };
    return JSON.stringify(Object.fromEntries(Object.entries(controls).map(describeAll)));
  },

  // Resolves once the controls differ from `before`, or after `seconds`.
  watch({ controls, before, seconds, pause }) {
    const now = this.look(controls);
    if (now !== before || seconds <= 0) return now;
    return new Promise((resolve) => {
      let pending;
      const listening = new AbortController();
      const check = (isLast) => {
        pending = undefined;
        const now = this.look(controls);
        if (now === before && !isLast) return;
        observer.disconnect();
        listening.abort();
        clearTimeout(deadline);
        resolve(now);
      };
      // The longer the page changes in other ways, as when text streams in, the rarer the checks.
      let checks = 0;
      const checkSoon = () => (pending ??= setTimeout(check, pause * Math.min(++checks, 4)));
      const observer = new MutationObserver(checkSoon);
      const deadline = setTimeout(check, seconds * 1000, true);
      for (const root of [document, ...this.all("*").flatMap((it) => this.inside(it) ?? [])])
        observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
      // These change what shows without changing the markup.
      for (const type of ["input", "toggle", "transitionend", "animationend"])
        addEventListener(type, checkSoon, { capture: true, signal: listening.signal });
    });
  },

  // Pressing. In a real window, the mouse would raise it and take the user's keyboard.

  // Sends the events of a click, at a fraction of the element's width.
  press(element, across = 0.5) {
    element.scrollIntoView({ block: "nearest" });
    const { x, y, width, height } = element.getBoundingClientRect();
    const place = { clientX: x + width * across, clientY: y + height / 2 };
    const top = element.getRootNode().elementFromPoint(place.clientX, place.clientY);
    const isPart = element.contains(top) && !element.contains(top.closest("button, a")?.parentNode);
    const target = isPart ? top : element;
    const options = { ...place, bubbles: true, cancelable: true, composed: true, view: window };
    const pointer = { pointerType: "mouse", pointerId: 1, isPrimary: true, detail: 1 };
    this.hover(target);
    for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
      const buttons = Number(type.endsWith("down"));
      target.dispatchEvent(new PointerEvent(type, { ...options, ...pointer, buttons }));
    }
  },

  hover(element) {
    const send = (target, type, bubbles) =>
      target.dispatchEvent(new PointerEvent(type, { bubbles, composed: bubbles, pointerType: "mouse" }));
    for (const device of ["pointer", "mouse"]) {
      send(element, `${device}over`, true);
      for (const it of this.ancestors(element).slice(0, 3).reverse()) send(it, `${device}enter`, false);
      send(element, `${device}move`, true);
    }
  },

  // Gives the focus to it, or to the nearest thing around it that takes keys. The next key is lost
  // if something else, such as a new dialog's button, has taken the focus by then.
  aim(element, reach = 6) {
    const hasFocus = (it) => (it.focus(), it.getRootNode().activeElement === it);
    const target = this.ancestors(element).slice(0, reach).find(hasFocus);
    if (!target) return false;
    const guard = (event) => {
      if (this.holds(target, event.composedPath()[0])) return;
      event.preventDefault();
      event.stopImmediatePropagation();
    };
    target.ownerDocument.defaultView.addEventListener("keydown", guard, { capture: true, once: true });
    return true;
  },
})
