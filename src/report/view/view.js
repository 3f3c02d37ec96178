// Makes a report interactive. The page is complete without this, and it builds no markup from text.
"use strict";

const hldView = (() => {
  const ROWS_AT_ONCE = 500;
  const byName = new Intl.Collator(undefined, { numeric: true }).compare;

  function download(name, type, ...parts) {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob(parts, { type }));
    link.download = name;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60000);
  }

  function pressOnly(buttons, pressed) {
    for (const button of buttons) button.setAttribute("aria-pressed", button === pressed);
  }

  const placeOf = (element) => [...element.parentNode.children].indexOf(element);

  // Each shaded word carries a digit for all the evidence, and then one for each level.
  function switchLevel(button) {
    const level = placeOf(button);
    pressOnly(button.parentNode.children, button);
    for (const word of button.closest("article").querySelectorAll("[data-s]")) {
      word.className = "s" + word.getAttribute("data-s")[level];
    }
  }

  function goToPassage(button) {
    const passages = button.closest("article").querySelectorAll(".passage");
    const passage = passages[placeOf(button.parentNode)];
    passage?.scrollIntoView();
    passage?.focus({ preventScroll: true });
  }

  class Report {
    constructor(root) {
      this.root = root;
      this.rows = [...this.find("tbody").rows];
      this.single = this.find(".overview").hidden;
      this.limit = ROWS_AT_ONCE;
      this.verdict = null;
      root.addEventListener("click", (event) => this.press(event.target.closest("button")));
      this.find(".filters").addEventListener("input", () => this.filter());
      this.filter();
      this.follow();
      root.classList.add("ready");
    }

    find(selector) {
      return this.root.querySelector(selector);
    }

    press(button) {
      if (!button) return;
      const action = button.dataset.action;
      if (button.closest("thead")) this.sort(button.parentNode);
      else if (button.closest(".levels")) switchLevel(button);
      else if (button.closest(".passages")) goToPassage(button);
      else if (button.dataset.verdict) this.chooseVerdict(button);
      else if (action === "more") this.filter(this.limit + 4 * ROWS_AT_ONCE);
      else if (action === "print") window.print();
      // Without the byte-order mark, Excel garbles names that are not ASCII.
      else if (action === "csv") download("hld-results.csv", "text/csv", "\ufeff", this.find(".csv").textContent);
    }

    // Names go up first and numbers down. A row without the number stays last either way.
    sort(heading) {
      const column = heading.cellIndex;
      const was = heading.getAttribute("aria-sort");
      const sign = (was ? was === "descending" : column === 0) ? 1 : -1;
      const keyOf = (row) => (column ? Number(row.cells[column]?.dataset.key) : row.cells[0].textContent);
      const compare = column ? (a, b) => isNaN(a) - isNaN(b) || sign * (a - b) || 0 : (a, b) => sign * byName(a, b);
      const keyed = this.rows.map((row) => [keyOf(row), row]);
      this.rows = keyed.sort(([a], [b]) => compare(a, b)).map(([, row]) => row);
      for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      this.find("tbody").replaceChildren(...this.rows);
      this.filter();
    }

    chooseVerdict(button) {
      this.verdict = this.verdict === button.dataset.verdict ? null : button.dataset.verdict;
      pressOnly(button.parentNode.children, this.verdict && button);
      this.filter();
    }

    // The documents of the rows that match are those that are printed, and that Next goes through.
    filter(limit = this.limit) {
      const wanted = this.find("[type=search]").value.trim().toLowerCase();
      const printAll = this.find("[type=checkbox]").checked;
      let count = 0;
      this.limit = limit;
      this.links = [];
      for (const row of this.rows) {
        const link = row.querySelector("a");
        const matches =
          (!this.verdict || row.classList.contains(this.verdict)) &&
          row.cells[0].textContent.toLowerCase().includes(wanted);
        count += matches;
        row.classList.toggle("unmatched", !matches);
        row.classList.toggle("beyond", count > limit);
        if (link) document.getElementById(link.hash.slice(1)).classList.toggle("unprinted", !(matches && printAll));
        if (link && matches) this.links.push(link);
      }
      const shown = Math.min(count, limit);
      this.find("[data-action=more]").hidden = shown === count;
      this.find(".shown span").textContent =
        shown < this.rows.length ? `Showing ${shown.toLocaleString("en")} of ${this.rows.length.toLocaleString("en")}.` : "";
    }

    // Shows the document that the address names, alone, or else the table.
    follow() {
      const left = this.find("article.open");
      const id = this.single ? "#d1" : /^#d\d+$/.exec(location.hash)?.[0];
      const article = id && this.find(id);
      left?.classList.remove("open");
      article?.classList.add("open");
      this.root.classList.toggle("reading", Boolean(article));
      this.find("nav").hidden = this.single;
      if (this.single) return;
      if (!article) {
        this.links.find((link) => link.hash === `#${left?.id}`)?.focus();
        return;
      }
      const place = this.links.findIndex((link) => link.hash === id);
      for (const [rel, neighbour] of [["prev", this.links[place - 1]], ["next", this.links[place + 1]]]) {
        const link = this.find(`nav [rel=${rel}]`);
        if (neighbour) link.href = neighbour.hash;
        else link.removeAttribute("href");
      }
      article.querySelector("h2").focus({ preventScroll: true });
      this.root.scrollIntoView();
    }
  }

  let current = null;
  function attach() {
    const root = document.querySelector(".report");
    current = root && new Report(root);
  }

  document.documentElement.classList.add("scripted");
  document.addEventListener("DOMContentLoaded", attach);
  window.addEventListener("hashchange", () => current?.root.isConnected && current.follow());
  return { attach, download };
})();
