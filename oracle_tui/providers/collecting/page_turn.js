// One question's reply as the page draws it: all that lies between it and the next question.
// Each part is found by its place and its form, unless the user has given a selector for it.
async (page, { messageId, jobId, wordings, isSent, action, fileNames }) => {
  const COPY_MILLISECONDS = 3000;
  const PROSE = "p, ul, ol, blockquote, table";
  const HEADING = "h1, h2, h3, h4, h5, h6";
  const controls = page.known.controls;

  // The page in reading order. Each node that shows has the span of positions that it covers.
  const nodes = [];
  const spans = new Map();
  const isText = (node) => node.nodeType === Node.TEXT_NODE;
  const SKIPPED = `script, style, svg, ${page.ASIDE}, ${page.EDITABLE}`;
  const shows = (it) => it.checkVisibility() || getComputedStyle(it).display === "contents";
  (function visit(node) {
    const isSkipped = isText(node)
      ? !node.data.trim()
      : !node.matches || node.matches(SKIPPED) || !shows(node);
    if (isSkipped && !node.matches?.(".cm-content")) return;
    const start = nodes.push(node) - 1;
    for (const child of node.assignedNodes?.({ flatten: true }) ?? (node.shadowRoot ?? node).childNodes) visit(child);
    spans.set(node, { start, end: nodes.length });
  })(document.body ?? document.documentElement);

  const startOf = (it) => spans.get(it)?.start ?? -1;
  const endOf = (it) => spans.get(it)?.end ?? -1;
  const isIn = (outer, inner) => startOf(outer) <= startOf(inner) && startOf(inner) < endOf(outer);
  const around = (a, b) => page.ancestors(isText(a) ? page.parent(a) : a).find((it) => isIn(it, b));
  const outermost = (all) =>
    all.toSorted((a, b) => startOf(a) - startOf(b)).reduce((kept, it) => {
      if (!kept.length || !isIn(kept.at(-1), it)) kept.push(it);
      return kept;
    }, []);
  const isReadable = (it) => it.getBoundingClientRect().width > 2 || getComputedStyle(it).display === "contents";
  const squeezed = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "");
  const attributesAround = (it) => [...page.ancestors(it).slice(0, 4), ...it.children].flatMap((other) => [...other.attributes]);
  // Two messages of one kind are built and painted alike.
  const build = (element) =>
    page.ancestors(element).slice(0, 3).map((it) => {
      const { backgroundColor, alignItems, alignSelf, whiteSpace } = getComputedStyle(it);
      return [it.localName, it.getAttribute("class"), it.getAttributeNames(), backgroundColor, alignItems, alignSelf, whiteSpace];
    }).join();

  function questionBySelector() {
    const all = page.find(controls.question);
    const hasId = (it) => attributesAround(it).some(({ value }) => value.includes(messageId));
    const own = (messageId && all.find(hasId)) || all.find((it) => it.outerHTML.includes(jobId));
    return own && spans.has(own) ? [own, all[all.indexOf(own) + 1]] : null;
  }

  // The question's words, nearest to where the page names the job or the message. People repeat
  // themselves, so the words alone count only where the question is known to be.
  function questionByWords() {
    const offsets = [];
    const texts = nodes.filter(isText);
    const all = texts.reduce((sum, it) => (offsets.push(sum.length), sum + squeezed(it.data)), "");
    const textAt = (offset) => texts[offsets.findLastIndex((it) => it <= offset)];
    const hasId = (it) => !isText(it) && it.hasAttributes() && [...it.attributes].some(({ value }) => value.includes(messageId));
    const anchor = (messageId && nodes.find(hasId)) || texts.find((it) => it.data.includes(jobId));
    const wording = wordings.find((it) => all.includes(squeezed(it.head))) ?? wordings[0];
    const [head, tail] = [squeezed(wording.head), squeezed(wording.tail)];
    const starts = [];
    for (let at = -1; head && (at = all.indexOf(head, at + 1)) >= 0; ) starts.push(at);
    const anchorAt = anchor && offsets[texts.findIndex((it) => startOf(it) >= startOf(anchor))];
    const distance = (at) => Math.max(at - anchorAt, anchorAt - at - wording.length, 0);
    const start = anchor ? starts.sort((a, b) => distance(a) - distance(b))[0] : isSent ? starts.at(-1) : undefined;
    const first = start === undefined ? anchor && isText(anchor) && anchor : textAt(start);
    if (!first) return null;
    const end = start === undefined ? -1 : all.indexOf(tail, start + Math.max(0, wording.length / 2 - tail.length));
    const last = end < 0 || end > start + 2 * wording.length ? first : textAt(end + tail.length - 1);
    const isPart = (it) => it.matches(`${PROSE}, li, pre`) || getComputedStyle(it).display === "inline";
    const own = page.ancestors(around(first, last)).find((it) => !isPart(it));
    const ownBuild = build(own);
    const isAlike = (it) => it.localName === own.localName && it.className === own.className && build(it) === ownBuild;
    const alike = nodes.slice(endOf(own)).filter((it) => !isText(it) && isAlike(it));
    // Where answers look like questions, the first of them is this question's answer.
    const isPainted = page.ancestors(own).slice(0, 3).some((it) => !/, 0\)$/.test(getComputedStyle(it).backgroundColor));
    const firstProse = nodes.slice(endOf(own)).find((it) => it.matches?.(`${PROSE}, pre`));
    return [own, alike.find((it) => isPainted || (firstProse && startOf(it) >= endOf(firstProse)))];
  }

  const [question, next] = questionBySelector() ?? questionByWords() ?? [];
  if (!question) return null;

  const composer = page.composer();
  // The page's footer follows the last turn too, but shares no box with it short of the composer's.
  const isNear = (it) => !composer || !page.holds(around(question, it), composer);
  const isBelow = startOf(composer) >= endOf(question);
  const end = next ? startOf(next) : isBelow ? startOf(composer) : nodes.length;
  const reply = nodes.slice(endOf(question), end).filter((it) => endOf(it) <= end);
  const elements = reply.filter((it) => !isText(it));
  const isInReply = (it) => startOf(it) >= endOf(question) && endOf(it) <= end;
  const inReply = (control) => page.find(controls[control], document, isInReply);
  const alerts = inReply("alert");
  const isCode = (it) =>
    it.matches("pre, .cm-editor") ||
    (it.matches("code") && /^pre/.test(getComputedStyle(it).whiteSpace) && (getComputedStyle(it).display !== "inline" || it.textContent.includes("\n")));

  // The boxes of rendered Markdown: the answer, and before it perhaps some reasoning.
  function proseByForm() {
    const isOwn = (it) => isReadable(it) && !page.closest(it, `button, [role="alert"], [role="toolbar"], [role="menu"]`);
    const boxesOf = (test) => {
      const found = [];
      for (const it of elements) {
        const isCovered = found.length > 0 && isIn(found.at(-1), it);
        if (!isCovered && test(it) && isOwn(it) && isInReply(page.parent(it))) found.push(page.parent(it));
      }
      return outermost(found);
    };
    const boxes = boxesOf((it) => it.matches(PROSE) || isCode(it));
    const hasBeside = (it) => [...it.children].some((child) => boxes.some((box) => isIn(child, box)));
    const headed = boxesOf((it) => it.matches(HEADING)).filter((it) => !hasBeside(it));
    return outermost([...boxes, ...headed]);
  }

  const once = (compute) => () => page.cached("turn", compute, compute);
  const prose = once(proseByForm);
  const buttons = once(() => {
    const isApart = (it) => !prose().some((box) => isIn(box, it) || isIn(it, box));
    return outermost(elements.filter(isApart)).flatMap((it) => page.pressables(it));
  });
  // Rows that hold buttons and nothing else.
  const bars = once(() => {
    const isBare = (box) =>
      isInReply(box) &&
      !prose().some((it) => isIn(box, it)) &&
      page.text(box, (it) => buttons().includes(it)).length < 25;
    const rows = Map.groupBy(buttons(), (it) => page.ancestors(it).slice(1, 4).findLast(isBare) ?? it);
    return [...rows.values()].filter((row) => row.length > 1 || page.says("copy", row[0]));
  });

  // Each answer on offer, as its boxes of Markdown.
  function answersByForm() {
    const closing = bars().filter((row) => prose().some((it) => startOf(it) < startOf(row[0])));
    const barAt = startOf((closing.find((row) => row.some((it) => page.says("copy", it))) ?? closing.at(-1))?.[0]);
    const beforeBar = prose().filter((it) => startOf(it) < barAt);
    const boxes = beforeBar.length ? beforeBar : prose().filter(isNear);
    const hasWords = (it) => it.querySelector("p, li");
    const last = boxes.findLast(hasWords) ?? boxes.at(-1);
    if (!last) return [];
    const own = boxes.slice(boxes.findLastIndex((it) => hasWords(it) && build(it) !== build(last)) + 1);
    const labels = own.map((box) => buttons().find((it) => startOf(it) >= endOf(box))).map((it) => it && page.text(it));
    const isChoice = own.length === 2 && !closing.length && labels[0] && labels[0] === labels[1];
    if (isChoice && buttons().some((it) => startOf(it) > startOf(own[0]) && startOf(it) < startOf(own[1]))) return own.map((it) => [it]);
    const whole = around(own[0], own.at(-1));
    return [isInReply(whole) ? [whole] : own];
  }

  const selected = inReply("answer_body");
  const answers = selected.length ? [selected.slice(-1)] : answersByForm();
  const bodies = answers.at(-1) ?? [];
  const isComparison = answers.length > 1;
  // The question and the answer's code blocks have buttons of their own.
  const isAfterAnswer = (it) => isInReply(it) && startOf(it) >= endOf(bodies.at(-1) ?? question);
  const afterAnswer = (control) => page.find(controls[control], document, isAfterAnswer);
  const lastButtons = () => (bodies.length ? bars().flat().filter(isAfterAnswer) : []);

  function read() {
    // Questions and answers talk of errors all the time, so only the page's own words are notices.
    const isWritten = (it) => prose().some((box) => isIn(box, it));
    const isLabel = (it) => page.closest(page.parent(it), 'button, [aria-hidden="true"]') || !isReadable(page.parent(it));
    const lines = reply.filter((it) => isText(it) && !bodies.some((box) => isIn(box, it)) && isNear(it) && !isLabel(it));
    const wordsOf = (texts) => texts.map((it) => it.data).join(" ").replace(/\s+/g, " ").trim();
    const text = bodies.map((it) => it.textContent).join("\n");
    const ahead = lines.filter((it) => !text.trim() || startOf(it) < startOf(bodies[0]));
    const latest = ahead.length > 1 && page.ancestors(page.parent(ahead.at(-1))).find((it) => getComputedStyle(it).display !== "inline");
    const attributes = bodies.length ? attributesAround(bodies.at(-1)) : [];
    const attribute = (ending) => attributes.find(({ name }) => name.endsWith(ending))?.value;
    const thread = attribute("conversation-id");
    return {
      found: true,
      isLatest: !next,
      length: text.trim().length,
      tail: text.slice(-200),
      hasActions: bodies.length > 0 && afterAnswer("answer_actions").length + lastButtons().length > 0,
      hasRetry: buttons().some((it) => page.says("retry", it) && !lastButtons().includes(it) && isNear(it)),
      isComparison,
      alert: alerts.filter((it) => !bodies.some((box) => isIn(box, it))).map((it) => page.text(it)).join(" ").trim(),
      surroundings: wordsOf(lines.filter((it) => !isWritten(it) && (!text.trim() || isAfterAnswer(it)))).slice(-2000),
      activity: [wordsOf(ahead.slice(0, 1)), latest && !isIn(latest, ahead[0]) && page.text(latest)].filter(Boolean).join(": ").slice(0, 200),
      answerId: attribute("message-id"),
      conversationId: /^[\da-f-]{36}$/i.test(thread) ? thread : null,
      model: attribute("model-slug"),
    };
  }

  // The text is caught on its way, so the user's own clipboard is left alone.
  async function copy() {
    const isCopy = (it) => page.says("copy", it) && !page.says("harmful", it) && !/link|url/i.test(page.name(it) + page.hints(it));
    const button = afterAnswer("copy")[0] ?? lastButtons().find(isCopy);
    if (!button) return "";
    const shown = bodies.flatMap((it) => page.text(it).split(" ")).map(squeezed);
    const clipboard = navigator.clipboard ?? {};
    const listening = new AbortController();
    const copied = await new Promise((resolve) => {
      clipboard.writeText = async (text) => resolve(text);
      clipboard.write = async ([item]) => resolve((await item.getType("text/plain")).text());
      const onCopy = (event) => {
        resolve(event.clipboardData.getData("text/plain") || event.target.value || `${getSelection()}`);
        event.clipboardData.clearData();
        event.preventDefault();
      };
      addEventListener("copy", onCopy, { signal: listening.signal });
      page.press(button);
      setTimeout(resolve, COPY_MILLISECONDS, "");
    });
    listening.abort();
    delete clipboard.writeText;
    delete clipboard.write;
    // It was the answer's button only if it gave the answer's words.
    const given = squeezed(copied);
    const sample = shown.filter((_, index) => index % Math.ceil(shown.length / 200) === 0);
    return sample.filter((word) => given.includes(word)).length >= 0.7 * sample.length ? copied : "";
  }

  // The body without its buttons, and with each code block, header and all, as a plain `pre`.
  function plainHtml(body) {
    const clone = body.cloneNode(true);
    const originals = [...body.querySelectorAll("*")];
    const twins = new Map([...clone.querySelectorAll("*")].map((it, index) => [originals[index], it]));
    const blocks = outermost(originals.filter((it) => spans.has(it) && isCode(it)));
    for (const [index, block] of blocks.entries()) {
      const neighbours = [blocks[index - 1], blocks[index + 1]];
      const isOwn = (it) =>
        it === block ||
        (twins.has(it) && !it.matches("li, blockquote, td") && !it.querySelector(`${PROSE}, ${HEADING}`) &&
          !neighbours.some((other) => other && it.contains(other)) && page.text(it, (inner) => inner === block).length < 60);
      const outer = page.ancestors(block);
      const frame = outer[outer.findIndex((it) => !isOwn(it)) - 1];
      const source = block.querySelector(".cm-content, code") ?? block;
      const rows = [...source.querySelectorAll(".cm-line")].map((row) => row.textContent);
      const header = frame === source ? "" : page.text(frame, (it) => it === source || it.matches("button"));
      const pre = document.createElement("pre");
      const code = pre.appendChild(document.createElement("code"));
      code.className = /language-\S+/.exec(source.className)?.[0] ?? (/^[\w+#-]+$/.test(header) ? `language-${header.toLowerCase()}` : "");
      code.textContent = rows.length ? rows.join("\n") : source.innerText;
      twins.get(frame).replaceWith(pre);
    }
    const extras = 'svg, button[aria-label], .sr-only, [hidden], [data-markdown-copy="exclude"]';
    clone.querySelectorAll(extras).forEach((it) => it.remove());
    return clone.innerHTML;
  }

  const html = () => bodies.map(plainHtml).join("");
  const othersHtml = () => (isComparison ? answers.slice(0, -1).map((it) => it.map(plainHtml).join("")) : []);

  // A file's card is the smallest box that names it and has a button to download it.
  function download() {
    const names = (it) => fileNames.some((name) => (it.children.length ? page.name(it) : `${page.name(it)} ${it.textContent}`).includes(name));
    const isDownload = (it) => it.matches("a[download]") || (it.matches(page.PRESSABLE) && page.says("download", it));
    const labels = elements.filter(names).reverse();
    const near = labels.flatMap((it) => page.ancestors(it).slice(0, 2)).filter((it) => !bodies.some((box) => isIn(it, box)));
    const inCard = (test) => near.flatMap((it) => [it, ...it.querySelectorAll("*")]).find(test);
    const isSelected = (it) => controls.file_download.some((selector) => it.matches(selector));
    const isLink = (it) => it.matches("button") && !page.says("harmful", it);
    const button = inCard(isSelected) ?? inCard(isDownload) ?? labels.find(isLink);
    button?.click();
    return Boolean(button);
  }

  return { read, copy, html, othersHtml, download }[action]();
}
