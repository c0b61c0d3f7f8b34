// One question's reply as the page draws it: all that lies between it and the next question.
async (page, { controls, messageId, mark, orLast, action, fileName }) => {
  const follows = (a, b) =>
    !b.contains(a) && Boolean(b.compareDocumentPosition(a) & Node.DOCUMENT_POSITION_FOLLOWING);
  const values = (element) => [...element.attributes].map(({ value }) => value);
  const family = (element) => {
    const turn = element.closest(controls.turn.join() || "*") ?? element;
    return [turn, element, ...element.querySelectorAll("*")];
  };

  const questions = page.find(controls.question);
  const withId = (it) => family(it).some((part) => values(part).some((v) => v.includes(messageId)));
  const withMark = (it) => it.outerHTML.includes(mark);
  const question =
    (messageId && questions.find(withId)) ||
    questions.find(withMark) ||
    (orLast && !messageId && questions.at(-1));
  if (!question) return {};

  const next = questions[questions.indexOf(question) + 1];
  const nextTurn = next && family(next)[0];
  const inReply = (it) => follows(it, question) && (!next || follows(nextTurn, it));
  const answers = page.find(controls.answer, document, inReply);
  const isComparison = page.find(controls.comparison, document, inReply).length > 1;
  const answer = answers.at(-1);
  const bodies = answer ? page.find(controls.answer_body, answer) : [];
  const afterAnswer = (it) => inReply(it) && follows(it, bodies.at(-1) ?? answer ?? question);
  const outside = (name) => page.find(controls[name], document, afterAnswer);

  if (action === "download") {
    const card = page.find(controls.file_card, document, inReply).find((it) => it.outerHTML.includes(fileName));
    const button = card && (controls.file_download.map((it) => card.querySelector(it)).find(Boolean) ?? card);
    button?.click();
    return { found: Boolean(button) };
  }

  if (action === "copy") {
    // The text is caught on its way, so the user's own clipboard is left alone.
    const [button] = outside("copy");
    const clipboard = navigator.clipboard ?? {};
    const copied = await new Promise((resolve) => {
      const fromItems = async ([item]) => resolve((await item.getType("text/plain")).text());
      Object.assign(clipboard, { writeText: async (text) => resolve(text), write: fromItems });
      const onCopy = (event) => {
        resolve(event.clipboardData.getData("text/plain") || event.target.value || `${getSelection()}`);
        event.clipboardData.clearData();
        event.preventDefault();
      };
      addEventListener("copy", onCopy, { once: true });
      button?.click();
      setTimeout(resolve, button ? 3000 : 0, "");
    });
    delete clipboard.writeText;
    delete clipboard.write;
    const html = (it) => {
      const copy = it.cloneNode(true);
      const blocks = (root) => [...root.querySelectorAll("pre, .cm-editor:not(pre *)")];
      const originals = blocks(it);
      blocks(copy).forEach((block, index) => {
        const source = originals[index].querySelector(".cm-content, code") ?? originals[index];
        const rows = [...source.querySelectorAll(".cm-line")].map((row) => row.textContent);
        const code = document.createElement("code");
        code.className = /language-\S+/.exec(source.className)?.[0] ?? "";
        code.textContent = rows.length ? rows.join("\n") : source.innerText;
        block.replaceWith(document.createElement("pre").appendChild(code).parentNode);
      });
      copy.querySelectorAll('svg, button[aria-label], .sr-only, [hidden], [data-markdown-copy="exclude"]').forEach((part) => part.remove());
      return copy.innerHTML;
    };
    const rivals = isComparison ? answers.slice(0, -1).flatMap((it) => page.find(controls.answer_body, it)) : [];
    return { found: true, copied, html: bodies.map(html).join(""), rivals: rivals.map(html) };
  }

  // Questions and answers talk of errors all the time, so only the page's own words are notices.
  const isSaid = (it) => it === question || it.matches(controls.prose.join() || ":not(*)");
  const turns = page.find(controls.turn, document, (it) => it.contains(question) || inReply(it));
  const alerts = page.find(controls.alert, document, inReply).filter((it) => !bodies.some((body) => body.contains(it)));
  const attribute = (pattern) =>
    (answer ? family(answer) : []).flatMap((it) => [...it.attributes]).find(({ name }) => pattern.test(name))?.value;
  const text = bodies.map((it) => it.textContent).join("\n");
  return {
    found: true,
    isLatest: !next,
    length: text.trim().length,
    tail: text.slice(-200),
    hasActions: Boolean(answer) && outside("answer_actions").length > 0,
    hasRetry: page.find(controls.retry, document, inReply).length > 0,
    isComparison,
    alert: alerts.map((it) => page.text(it)).join(" ").trim(),
    surroundings: turns.map((it) => page.text(it, isSaid)).join(" ").slice(-2000),
    answerId: attribute(/message-id$/),
    model: attribute(/model-slug$/),
  };
}
