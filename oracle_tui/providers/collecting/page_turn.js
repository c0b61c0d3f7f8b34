// One question's reply as the page draws it: all that lies between it and the next question.
async (page, { controls, messageId, jobId, orLast, action, fileNames }) => {
  const COPY_MILLISECONDS = 3000;

  const follows = (a, b) =>
    !b.contains(a) && Boolean(b.compareDocumentPosition(a) & Node.DOCUMENT_POSITION_FOLLOWING);
  const turnOf = (element) => element.closest(controls.turn.join() || "*") ?? element;
  const attributesAround = (element) =>
    [turnOf(element), element, ...element.querySelectorAll("*")].flatMap((it) => [...it.attributes]);

  const questions = page.find(controls.question);
  const hasId = (it) => attributesAround(it).some(({ value }) => value.includes(messageId));
  const question =
    (messageId && questions.find(hasId)) ||
    questions.find((it) => it.outerHTML.includes(jobId)) ||
    (orLast && !messageId && questions.at(-1));
  if (!question) return null;

  const next = questions[questions.indexOf(question) + 1];
  const isInReply = (it) => follows(it, question) && (!next || follows(turnOf(next), it));
  const inReply = (control) => page.find(controls[control], document, isInReply);
  const answers = inReply("answer");
  const answer = answers.at(-1);
  const bodiesOf = (it) => page.find(controls.answer_body, it);
  const bodies = answer ? bodiesOf(answer) : [];
  const isComparison = inReply("comparison").length > 1;
  // The question and the answer's code blocks have buttons of their own.
  const afterAnswer = (control) =>
    page.find(controls[control], document, (it) => isInReply(it) && follows(it, bodies.at(-1) ?? answer ?? question));

  function read() {
    // Questions and answers talk of errors all the time, so only the page's own words are notices.
    const isSaid = (it) => it === question || it.matches(controls.prose.join() || ":not(*)");
    const turns = page.find(controls.turn, document, (it) => it.contains(question) || isInReply(it));
    const alerts = inReply("alert").filter((it) => !bodies.some((body) => body.contains(it)));
    const attributes = answer ? attributesAround(answer) : [];
    const attribute = (ending) => attributes.find(({ name }) => name.endsWith(ending))?.value;
    const text = bodies.map((it) => it.textContent).join("\n");
    return {
      found: true,
      isLatest: !next,
      length: text.trim().length,
      tail: text.slice(-200),
      hasActions: Boolean(answer) && afterAnswer("answer_actions").length > 0,
      hasRetry: inReply("retry").length > 0,
      isComparison,
      alert: alerts.map((it) => page.text(it)).join(" ").trim(),
      surroundings: turns.map((it) => page.text(it, isSaid)).join(" ").slice(-2000),
      answerId: attribute("message-id"),
      model: attribute("model-slug"),
    };
  }

  // The text is caught on its way, so the user's own clipboard is left alone.
  async function copy() {
    const [button] = afterAnswer("copy");
    if (!button) return "";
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
      button.click();
      setTimeout(resolve, COPY_MILLISECONDS, "");
    });
    listening.abort();
    delete clipboard.writeText;
    delete clipboard.write;
    return copied;
  }

  // The body without its buttons, and with each code block as a plain `pre`.
  function plainHtml(body) {
    const codeBlocks = (root) => [...root.querySelectorAll("pre:not(pre *), .cm-editor:not(pre *)")];
    const originals = codeBlocks(body);
    const clone = body.cloneNode(true);
    codeBlocks(clone).forEach((block, index) => {
      const source = originals[index].querySelector(".cm-content, code") ?? originals[index];
      const rows = [...source.querySelectorAll(".cm-line")].map((row) => row.textContent);
      const pre = document.createElement("pre");
      const code = pre.appendChild(document.createElement("code"));
      code.className = /language-\S+/.exec(source.className)?.[0] ?? "";
      code.textContent = rows.length ? rows.join("\n") : source.innerText;
      block.replaceWith(pre);
    });
    const extras = 'svg, button[aria-label], .sr-only, [hidden], [data-markdown-copy="exclude"]';
    clone.querySelectorAll(extras).forEach((it) => it.remove());
    return clone.innerHTML;
  }

  const html = () => bodies.map(plainHtml).join("");
  const othersHtml = () => (isComparison ? answers.slice(0, -1).flatMap(bodiesOf).map(plainHtml) : []);

  function download() {
    const cards = inReply("file_card");
    const card = fileNames.map((name) => cards.find((it) => it.outerHTML.includes(name))).find(Boolean);
    if (!card) return false;
    (controls.file_download.map((it) => card.querySelector(it)).find(Boolean) ?? card).click();
    return true;
  }

  return { read, copy, html, othersHtml, download }[action]();
}
