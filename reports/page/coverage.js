// The source of instrumented code, with what no case has reached.

const MOST_OPEN_FILES = 3;
const MOST_OPEN_LINES = 3000;

function sourceListing(file) {
  const missesByLine = groupBy(file.misses, (miss) => (Array.isArray(miss) ? miss[0] : miss));
  const rows = file.text.map((text, index) => {
    const misses = missesByLine.get(index + 1) ?? [];
    const notes = misses.map((miss) => (Array.isArray(miss) ? `${miss[1]}: ${miss[2]}` : "not reached"));
    const style = misses.includes(index + 1) ? "missed" : misses.length ? "partly" : null;
    return html("div", { class: style }, html("span", { class: "line" }, index + 1), text,
      notes.map((note) => html("mark", {}, note)));
  });
  const listing = html("pre", { class: "source", tabindex: 0 }, rows);
  // Of lines that follow each other, only the first is a stop.
  const stops = rows.filter((row, index) => row.className && !rows[index - 1]?.className);
  let turn = 0;
  const next = () => {
    listing.scrollTop = stops[turn++ % stops.length].offsetTop - listing.clientHeight / 3;
  };
  if (stops.length) requestAnimationFrame(next);
  return [stops.length > 1 ? html("button", { class: "more", click: next }, "Next miss") : null, listing];
}

function sourceFile(file, open) {
  const share = (of, name) => `${of.percent}% of ${grouped(of.all)} ${name}`;
  const heading = [html("code", {}, file.name), html("span", { class: "faint" },
    ` ${share(file.branches, "branches")}, ${share(file.lines, "lines")}`)];
  const absent = () => html("p", { class: "faint" },
    "This report does not hold its source: it was missing, newer than the build, or too large. " +
    "See kerf coverage.");
  const details = html("details", { toggle: show }, html("summary", {}, heading));
  function show() {
    if (details.children.length === 1) fill(details, {}, [file.text ? sourceListing(file) : absent()]);
  }
  details.open = open;
  return details;
}

function coverageSection() {
  const lacking = report.sources.filter((file) => file.misses?.length);
  const few = lacking.length <= MOST_OPEN_FILES;
  return section("coverage", "What was not reached", html("p", {}, report.reached),
    report.sources.map((file) =>
      sourceFile(file, few && lacking.includes(file) && file.text.length <= MOST_OPEN_LINES)));
}

