// Finds a chat page's parts by role, place and behaviour, with no selector of the site's.
// `this.known` has the hints and the remembered marks; `this.memory` lasts as long as the page.
({
  ASIDE: 'nav, aside, [role="navigation"], [role="complementary"], [role="search"], search',
  DIALOG: '[role="dialog"], [role="alertdialog"], dialog[open], [aria-modal="true"]',
  EDITABLE: `textarea, [contenteditable]:not([contenteditable="false"]), [role="textbox"][tabindex],
    input:is([type="text"], :not([type])):not([role="combobox"], [role="listbox"], [aria-haspopup])`,
  FIELD_WITH_LIST: 'input:is([role="combobox"], [role="listbox"], [aria-haspopup])',
  PRESSABLE: `button, summary, select, label, a, [onclick], [aria-haspopup], [aria-checked], [aria-selected],
    [aria-pressed], input:is([type="button"], [type="submit"], [type="image"], [type="radio"], [type="range"]),
    [role="button"], [role^="menuitem"], [role="option"], [role="radio"], [role="tab"], [role="switch"],
    [role="combobox"], [role="slider"], [role="spinbutton"], input[role="listbox"]`,
  SLIDER: '[role="slider"], [role="spinbutton"], input[type="range"]',
  FILE_NAME: /\S\.[a-z][a-z\d]{0,7}(\s|$)/i,

  says(kind, element) {
    const words = [this.name(element), this.text(element), this.hints(element)];
    return this.known.words[kind].some((pattern) => words.some((it) => new RegExp(pattern, "i").test(it)));
  },

  isRemembered(control, element) {
    return this.known.proven[control]?.some((it) => it.mark === this.mark(element)) ?? false;
  },

  // Where text can be typed, whether or not a dialog has put it out of use.
  editables() {
    const isUsable = (it) => {
      if (it.disabled || it.readOnly || it.ariaHidden === "true" || this.parent(it).isContentEditable) return false;
      if (!it.isContentEditable && it.querySelector(this.EDITABLE)) return false;
      const { width, height, right, bottom } = it.getBoundingClientRect();
      const isOnPage = right + scrollX > 0 && bottom + scrollY > 0 && !(width <= 2 && height <= 2);
      const isFolded = (box) => box !== document.body && box.clientHeight <= 1 && getComputedStyle(box).overflow !== "visible";
      const isVisible =
        it.checkVisibility({ visibilityProperty: true, opacityProperty: true }) &&
        !this.ancestors(it).slice(1, 6).some((box) => box.getClientRects().length && box.parentElement && isFolded(box));
      return isOnPage && isVisible && it.role !== "searchbox" && !this.closest(it, this.ASIDE);
    };
    return this.cached("editables", document, () => this.all(this.EDITABLE).filter(isUsable));
  },

  // The box around an editor that holds its buttons and its files, and no part of the thread.
  boxAround(editor) {
    const tallest = editor.getBoundingClientRect().height + 260;
    const isTooWide = (it) =>
      it === document.body ||
      it.matches("main") ||
      it.getBoundingClientRect().height > tallest ||
      it.querySelector('main, nav, article, h1, h4, [role="log"]');
    const around = this.ancestors(editor);
    const form = around.findIndex((it) => it.matches("form") && !it.querySelector("main, nav, article"));
    const start = Math.max(form, 0);
    const end = around.findIndex((it, index) => index > start && isTooWide(it));
    return around[Math.max(end - 1, start)];
  },

  composer() {
    const [editor] = this.control("editor");
    return editor ? this.cached("composer", document, () => this.boxAround(editor)) : null;
  },

  // Scrolled far away, parked off the page, folded up, or a spare composer that has been faded out.
  isOutOfSight(element) {
    const { right, bottom, width, height } = element.getBoundingClientRect();
    if (height && (bottom < -innerHeight || right + scrollX < 0)) return true;
    if (!element.children.length) return false;
    const { opacity, overflow, position } = getComputedStyle(element);
    const isFolded = Math.min(width, height) <= 1 && overflow !== "visible" && position !== "static";
    const isFaded = element.ariaHidden === "true" || opacity === "0" || Math.min(width, height) <= 1;
    const isSpare = isFaded && element.querySelector(this.EDITABLE) && !this.editables().some((it) => this.holds(element, it));
    return isFolded || Boolean(isSpare);
  },

  // Every element that shows, less those out of sight and the insides of editors, code and icons.
  shown(root = document.body) {
    return this.cached("shown", root, () => {
      const found = [];
      const visit = (element) => {
        if (element.inert || element.matches("script, style, pre")) return;
        if (element.checkVisibility()) {
          if (this.isOutOfSight(element)) return;
          if (element.checkVisibility({ visibilityProperty: true })) found.push(element);
        } else if (getComputedStyle(element).display !== "contents") return;
        if (element.isContentEditable || element.matches("select, svg")) return;
        for (const child of [...(this.inside(element)?.children ?? []), ...element.children]) visit(child);
      };
      if (root) visit(root);
      return found;
    });
  },

  // From here on, `isNew` tells what a press has brought up.
  noteShown() {
    this.memory.shown = new WeakSet(this.shown());
  },

  isNew(element) {
    return Boolean(this.memory.shown) && !this.memory.shown.has(element);
  },

  // What a person would take for a button, a row of a menu or a slider. Links to pages are none.
  pressables(root = document.body) {
    return this.cached("pressables", root, () => {
      const shown = this.shown(root);
      const hasPointer = (it) => it && getComputedStyle(it).cursor === "pointer";
      const isMarked = (it) =>
        it.matches(this.PRESSABLE) &&
        !it.matches('a[href]:not([href^="#"], [href^="javascript:"], [role])') &&
        (it.matches("label") ? /^(radio|file)$/.test(it.control?.type) : !(it.type === "radio" && it.labels.length));
      const looksSo = (it) =>
        (it.onclick || it.onpointerdown || it.onmousedown || it.matches("[tabindex]") || (hasPointer(it) && !hasPointer(this.parent(it)))) &&
        !it.matches(`${this.EDITABLE}, a, input, label`);
      // A menu without roles or a pointer still shows as new rows that are alike.
      const isBareRow = (it) =>
        this.isNew(it) &&
        it.parentNode.children.length > 2 &&
        [...it.parentNode.children].filter((other) => other.localName === it.localName && other.className === it.className).length > 1 &&
        it.matches("div, li") &&
        this.text(it);
      const marked = new Set(shown.filter(isMarked));
      const containers = new Set([...marked].flatMap((it) => this.ancestors(it).slice(1)));
      const isFree = (it, taken) => !containers.has(it) && !this.ancestors(it).slice(1).some((outer) => taken.has(outer));
      const taken = new Set(marked);
      for (const test of [looksSo, isBareRow]) {
        const alike = shown.filter((it) => !taken.has(it) && test(it) && !it.querySelector(this.EDITABLE));
        for (const it of alike) this.ancestors(it).slice(1).forEach((outer) => containers.add(outer));
        alike.filter((it) => isFree(it, taken)).forEach((it) => taken.add(it));
      }
      return shown.filter((it) => taken.has(it) && !it.matches(this.EDITABLE));
    });
  },

  // The smallest box that it shares with another pressable.
  groupOf(element) {
    const counts = this.cached("counts", document, () => {
      const boxes = this.pressables().flatMap((it) => this.ancestors(it).slice(1));
      return Map.groupBy(boxes, (it) => it);
    });
    return this.ancestors(element).slice(1).find((it) => counts.get(it)?.length > 1) ?? element;
  },

  // The composer's own buttons that act at once, rather than open a menu.
  actions() {
    const composer = this.composer();
    const acts = (it) => this.isEnabled(it) && !it.ariaHasPopup && this.placeOf(it) === "composer";
    return composer ? this.pressables(composer).filter(acts) : [];
  },

  // The fixed layers that lie over the page, and whether one of them shuts all of it off.
  layers() {
    return this.cached("layers", document, () => {
      const editor = this.control("editor")[0] ?? this.editables().findLast((it) => !this.closest(it, this.DIALOG));
      const isLayer = (it) => /fixed|absolute/.test(getComputedStyle(it).position) && !this.holds(it, editor);
      const points = [0.03, 0.5, 0.97].flatMap((x) => [0.03, 0.5, 0.97].map((y) => [x * innerWidth, y * innerHeight]));
      const topAt = ([x, y], root = document) => {
        const top = root.elementFromPoint(x, y);
        return top?.shadowRoot && top.shadowRoot !== root ? (topAt([x, y], top.shadowRoot) ?? top) : top;
      };
      const layerAt = (point) => this.ancestors(topAt(point)).findLast(isLayer);
      const tops = points.map(layerAt);
      const box = (editor?.ownerDocument.defaultView.frameElement ?? editor)?.getBoundingClientRect();
      const overEditor = box && layerAt([box.x + box.width / 2, box.y + box.height / 2]);
      const isFull = (it) => it.offsetWidth * it.offsetHeight > 0.6 * innerWidth * innerHeight;
      const isShut = Boolean(overEditor) && isFull(overEditor);
      return { overEditor, isShut, all: isShut ? [...new Set([overEditor, ...tops.filter(Boolean)])] : [] };
    });
  },

  isModal(dialog) {
    const isSaidSo = dialog.matches(':modal, [aria-modal="true"], [role="alertdialog"]');
    return isSaidSo || this.layers().isShut || !this.control("editor").length;
  },

  // The smallest box around a file's name that has a button, unless that takes in other things.
  chipAround(label) {
    const [editor] = this.control("editor");
    const length = this.text(label).length + 60;
    const buttons = (it) => this.pressables(it).filter((button) => button !== it && !this.holds(button, label));
    const isOwn = (it) =>
      !this.holds(it, editor) &&
      this.text(it).length <= length &&
      buttons(it).length <= 3 &&
      !buttons(it).some((button) => button.ariaHasPopup || button.matches('[type="submit"]'));
    const boxes = this.ancestors(label).slice(0, 7);
    const found = boxes.find((it) => !isOwn(it) || buttons(it).length || it.querySelector("button"));
    return found && isOwn(found) ? found : label;
  },

  isSquare(element) {
    const shapes = [...element.querySelectorAll("svg :is(rect, path, circle, line, polygon, polyline)")];
    return /^[■◼⏹▪⬛]/.test(element.textContent.trim()) || (shapes.length === 1 && shapes[0].matches("rect"));
  },

  // Whether it is painted in a strong colour, as a page's main button is.
  isFilled(element) {
    const colour = (it) => {
      const [red, green, blue, alpha = 1] = getComputedStyle(it).backgroundColor.match(/[\d.]+/g).map(Number);
      return alpha > 0.5 ? [red, green, blue] : null;
    };
    const own = colour(element);
    const behind = this.ancestors(element).slice(1).map(colour).find(Boolean) ?? [255, 255, 255];
    return Boolean(own) && own.some((part, index) => Math.abs(part - behind[index]) > 90);
  },

  // True or false for one of several choices; null for anything that has no such state.
  isChosen(element) {
    const input = element.control ?? element;
    if (input.type === "radio") return input.checked;
    const said = element.ariaChecked ?? element.ariaPressed ?? element.ariaSelected ?? element.ariaCurrent;
    return said === null ? null : said === "true";
  },

  describeSlider(slider) {
    const number = (aria, native, usual) => Number(slider.getAttribute(aria) ?? (slider[native] || usual));
    const around = this.ancestors(slider).slice(1, 5);
    const ticks = [...around[0].children].filter((it) => it !== slider);
    const isLocked = (it) => [...it.attributes].some(({ name, value }) => /lock|disabled/.test(name) && value === "true");
    const notes = [slider, ...around].map((it) => this.referred(it, "aria-describedby"));
    const status = around.flatMap((it) => [...it.querySelectorAll('output, [role="status"], [aria-live]')]);
    const [low, high] = [number("aria-valuemin", "min", 0), number("aria-valuemax", "max", 100)];
    const value = number("aria-valuenow", "value", 0);
    // The text beside it is the value's name, or else the name of every stop.
    const beside = [slider, ...around].map((it) => this.textNodes(it)).find((it) => it.length) ?? [];
    const names = [...(slider.list?.options ?? [])].map((it) => it.label).concat(beside.map((it) => it.data));
    const nearby = names.length > high - low ? names[value - low] : names.join(" ");
    return {
      ...{ low, high, value },
      label: slider.ariaValueText || notes.find(Boolean) || status[0]?.textContent || nearby || "",
      first_locked: ticks.some(isLocked) ? ticks.findIndex(isLocked) : null,
    };
  },

  // All that Python needs in order to decide whether to press it.
  describeFully(element) {
    const box = element.getBoundingClientRect();
    const frame = (this.control("dialog").findLast((it) => this.holds(it, element)) ?? this.composer())?.getBoundingClientRect();
    const isLeftToRight = getComputedStyle(element).direction === "ltr";
    const fromEnd = frame && (isLeftToRight ? frame.right - box.right : box.left - frame.left);
    const isSlider = element.matches(this.SLIDER);
    const { opacity, backgroundColor } = getComputedStyle(element);
    return {
      ...this.describe(element),
      ...(isSlider && { enabled: this.ancestors(element).slice(0, 5).every(this.isEnabled), slider: this.describeSlider(element) }),
      key: this.key(element),
      mark: this.mark(element),
      role: element.getAttribute("role") ?? element.getAttribute("type") ?? element.localName,
      name: this.name(element),
      title: element.selectedOptions?.[0]?.label ?? this.title(element),
      hints: this.hints(element),
      look: `${element.getAttribute("class")} ${opacity} ${backgroundColor}`,
      chosen: this.isChosen(element),
      opens: element.matches('summary, [popovertarget], [aria-expanded], [role="combobox"], [aria-haspopup]:not([aria-haspopup="false"])'),
      is_open: element.ariaExpanded === "true",
      is_new: this.isNew(element),
      is_filled: this.isFilled(element),
      is_modal: this.control("dialog").includes(element) && this.isModal(element),
      asks: Boolean(element.querySelector('input:not([type="checkbox"]), select, textarea')),
      place: this.placeOf(element),
      group: this.key(this.groupOf(element)),
      from_corner: frame ? Math.round(Math.hypot(fromEnd, frame.bottom - box.bottom)) : 9999,
      accept: element.accept ?? "",
      options: [...(element.options ?? [])].map((it) => ({ title: it.label, enabled: !it.disabled, chosen: it.selected })),
    };
  },

  // Where no box holds both an editor and its buttons, the buttons are those that lie next to it.
  isBesideBareEditor(element) {
    const composer = this.composer();
    if (!composer || this.pressables(composer).length) return false;
    const [a, b] = [composer, element].map((it) => it.getBoundingClientRect());
    return Math.max(a.left - b.right, b.left - a.right) < 120 && Math.max(a.top - b.bottom, b.top - a.bottom) < 30;
  },

  placeOf(element) {
    const isIn = (control) => this.control(control).some((it) => this.holds(it, element));
    if (isIn("attachment")) return "chip";
    if (isIn("dialog")) return "dialog";
    if (this.holds(this.composer(), element) || this.isBesideBareEditor(element)) return "composer";
    return this.closest(element, `${this.ASIDE}, article`) ? "aside" : "page";
  },

  finders: {
    // Of several boxes for text, the composer's is wide and low, with buttons and a file input.
    editor() {
      const score = (it) => {
        const box = this.boxAround(it);
        const { width, bottom } = it.getBoundingClientRect();
        return (
          6 * this.isRemembered("editor", it) +
          3 * !it.matches("input") +
          2 * Boolean(box.querySelector('input[type="file"]')) +
          Math.min(this.pressables(box).length, 3) +
          (2 * width) / innerWidth +
          Math.min(bottom / innerHeight, 1) -
          5 * Boolean(this.closest(it, "article, header"))
        );
      };
      const isInDialog = (it) => Boolean(this.closest(it, this.DIALOG));
      const isAllDialog = this.editables().every(isInDialog);
      const isChat = (it) =>
        isInDialog(it) ? isAllDialog && !it.matches("input") : !it.form?.querySelector('[type="password"]');
      const found = this.editables().filter((it) => this.isShown(it) && isChat(it));
      return found.length > 1 ? [found.reduce((best, it) => (score(it) > score(best) ? it : best))] : found;
    },

    pressable() {
      return this.pressables();
    },

    file_input() {
      const isSpare = (it) => this.ancestors(it).slice(1, 5).some((box) => box.querySelector(this.EDITABLE) && this.isOutOfSight(box));
      const isLive = (it) => !it.disabled && (!it.form || this.isShown(it.form)) && !isSpare(it);
      return this.all('input[type="file"]').filter(isLive);
    },

    attachment() {
      const composer = this.composer();
      if (!composer) return [];
      const ownText = (it) => [...it.childNodes].map((node) => (node.nodeType === Node.TEXT_NODE ? node.data : "")).join("");
      const isLabel = (it) =>
        !this.closest(it, 'a, select, textarea, [role="alert"], [aria-haspopup]') &&
        !it.isContentEditable &&
        (this.FILE_NAME.test(it.alt ?? ownText(it)) || (it.matches("li, [role=listitem]") && it.querySelector("button")));
      const chips = [...new Set(this.shown(composer).filter(isLabel).map(this.chipAround, this))];
      return chips.filter((it) => !chips.some((other) => other !== it && this.holds(it, other)));
    },

    // A chip's last button, which may show only under the pointer.
    attachment_remove() {
      const last = (chip) => this.all("button", chip).at(-1) ?? this.pressables(chip).findLast((it) => it !== chip);
      return this.control("attachment").flatMap((chip) => last(chip) ?? []);
    },

    uploading() {
      const composer = this.composer();
      const signs = composer ? this.all('progress, [role="progressbar"], [aria-busy="true"]', composer) : [];
      return signs.filter((it) => this.isShown(it) && !(it.position === 1 || it.ariaValueNow === "100"));
    },

    stop() {
      const isStop = (it) => this.says("stop", it) || this.isSquare(it);
      const remembered = this.known.proven.stop?.map((it) => it.mark + it.text) ?? [];
      const found = this.actions().findLast((it) => remembered.includes(this.mark(it) + this.text(it)) || isStop(it));
      return found ? [found] : [];
    },

    stop_slot() {
      return this.actions().filter((it) => !this.says("voice", it) && !this.says("harmful", it));
    },

    // Whatever stands between the user and the editor, with or without a dialog's role.
    dialog() {
      const { overEditor, all } = this.layers();
      const [editor] = this.control("editor");
      const isInTheWay = (it) => this.isModal(it) || this.holds(it, overEditor) || this.holds(overEditor, it);
      const isDialog = (it) => this.isShown(it) && !this.holds(it, editor) && isInTheWay(it);
      const declared = this.all(this.DIALOG).filter(isDialog);
      return declared.length ? declared : all;
    },

    alert() {
      return this.all('[role="alert"]').filter(this.isShown, this);
    },

    // Wherever a failed upload may be reported. Never the editor's own text.
    upload_notice() {
      const composer = this.composer();
      const live = this.all('[role="alert"], [role="status"], [role="dialog"], [aria-live], [class*="toast" i]');
      const lines = composer ? this.shown(composer).filter((it) => !it.children.length && this.text(it)) : [];
      const isEditor = (it) => it.isContentEditable || it.matches("textarea") || it.querySelector(this.EDITABLE);
      return [...live, ...lines].filter((it) => this.isShown(it) && !isEditor(it));
    },

    login() {
      const isOffer = (it) => !this.closest(it, "article, p, li") && this.isShown(it) && this.says("login", it);
      return this.known.words.login.length ? this.all("button, a[href]").filter(isOffer) : [];
    },
  },
})
