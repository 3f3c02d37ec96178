// Sends what the reader gives to /v1/files, and shows the report that comes back with view.js.
"use strict";

(() => {
  const POLL_MILLISECONDS = 300;
  const RATES = [0.0001, 0.001, 0.01];
  // What the command passes over in a folder is not even sent.
  const LITTER = /^(\.|~\$|(__MACOSX|Thumbs\.db|desktop\.ini|Icon\r)$)/i;
  const byId = (id) => document.getElementById(id);
  const grouped = (number) => Math.round(number).toLocaleString("en");

  let headers = {};
  let maxUpload = 0;
  let running = null; // The request under way.
  let report = "";

  function complain(message) {
    byId("problem").textContent = message ?? "";
    byId("problem").hidden = !message;
  }

  const NO_ANSWER = "The server did not answer. Is hld serve still running?";

  function offerSettings(server) {
    const fields = byId("settings").elements;
    fields.model.replaceChildren(...server.models.map((model) => new Option([model.id, ...model.with].join(" and "), model.id)));
    const rates = [...new Set([...RATES, server.fpr])].sort((a, b) => a - b);
    fields.fpr.replaceChildren(
      ...rates.map((rate) => new Option(`1 in ${grouped(1 / rate)} of people’s texts`, rate, false, rate === server.fpr)),
    );
    maxUpload = server.max_upload_bytes;
  }

  async function connect() {
    try {
      const response = await fetch("v1/models", { headers });
      const answer = await response.json();
      const needsToken = response.status === 401;
      byId("sign-in").hidden = !needsToken;
      byId("inputs").hidden = !response.ok;
      complain(needsToken ? headers.Authorization && "That is not this server’s token." : answer.error);
      if (needsToken) byId("token").focus();
      if (response.ok) offerSettings(answer);
      if (needsToken) byId("privacy").textContent = `Texts go to ${location.hostname} only, and nothing is kept.`;
    } catch {
      complain(NO_ANSWER);
    }
  }

  function showProgress(stage, done, total) {
    byId("stage").textContent = stage;
    if (total > 0) byId("progress").value = done / total;
    else byId("progress").removeAttribute("value");
  }

  async function watch(request, id) {
    showProgress("Checking…");
    while (running === request) {
      await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
      const response = await fetch(`v1/progress?id=${id}`, { headers }).catch(() => null);
      const progress = response?.ok && (await response.json());
      if (running === request && progress?.documents) {
        showProgress(`Checked ${grouped(progress.documents)} so far…`, progress.done, progress.total);
      }
    }
  }

  function setRunning(request) {
    running = request;
    byId("working").hidden = !request;
    byId("inputs").disabled = Boolean(request);
    byId(request ? "cancel" : "choose").focus({ preventScroll: true });
  }

  // The report is in the browser's history, so that Back leads to the form and Forward to it again.
  function showSection() {
    const results = Boolean(report && location.hash);
    byId("start").hidden = results;
    byId("results").hidden = !results;
    if (!results) document.querySelector("#start h1").focus();
  }

  // The library has escaped all that came from the documents, so these two tags are its own.
  function showReport(html) {
    report = html;
    byId("view").innerHTML = html.slice(html.indexOf("<main>") + "<main>".length, html.lastIndexOf("</main>"));
    history.pushState(null, "", "#all");
    showSection();
    hldView.attach();
    byId("download").focus();
    window.scrollTo(0, 0);
  }

  function errorOf(request) {
    try {
      return JSON.parse(request.responseText).error;
    } catch {
      return NO_ANSWER;
    }
  }

  // Takes [name, contents] pairs.
  function check(files) {
    if (running) return;
    if (files.length === 0) return complain("There is no file in that.");
    const size = files.reduce((sum, [, contents]) => sum + contents.size, 0);
    if (size > maxUpload) {
      return complain(`That is ${grouped(Math.ceil(size / 1e6))} MB, and the limit is ${grouped(maxUpload / 1e6)} MB. Check fewer files at a time.`);
    }
    const form = new FormData(byId("settings"));
    for (const [name, contents] of files) form.append("file", contents, name);
    const id = crypto.getRandomValues(new Uint32Array(4)).join("-");
    const request = new XMLHttpRequest();
    request.open("POST", `v1/files?format=html&progress=${id}`);
    for (const header of Object.entries(headers)) request.setRequestHeader(...header);
    request.upload.onprogress = (event) => showProgress("Reading…", event.loaded, event.total);
    request.upload.onload = () => watch(request, id);
    request.onabort = () => setRunning(null);
    request.onload = request.onerror = () => {
      setRunning(null);
      if (request.status === 200) showReport(request.responseText);
      else complain(errorOf(request));
    };
    complain(null);
    showProgress("Reading…");
    setRunning(request);
    request.send(form);
  }

  const settled = (call) => new Promise(call);

  async function filesIn(entry) {
    if (entry.isFile) return [[entry.fullPath.slice(1), await settled(entry.file.bind(entry))]];
    const reader = entry.createReader();
    const entries = [];
    for (let more; (more = await settled(reader.readEntries.bind(reader))).length; ) entries.push(...more);
    entries.sort((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }));
    return (await Promise.all(entries.filter(({ name }) => !LITTER.test(name)).map(filesIn))).flat();
  }

  async function drop(event) {
    document.body.classList.remove("dragging");
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    if (byId("inputs").hidden) return;
    const found = [...event.dataTransfer.items]
      .filter((item) => item.kind === "file")
      .map((item) => {
        const entry = item.webkitGetAsEntry();
        const file = item.getAsFile();
        return entry?.isDirectory ? filesIn(entry) : [[file.name, file]];
      });
    try {
      check((await Promise.all(found)).flat());
    } catch {
      complain("The browser could not read that folder. Try a zip of it.");
    }
  }

  document.addEventListener("drop", drop);
  document.addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.add("dragging");
  });
  document.addEventListener("dragleave", () => document.body.classList.remove("dragging"));
  document.addEventListener("submit", (event) => event.preventDefault());
  window.addEventListener("popstate", showSection);

  byId("choose").onclick = () => byId("files").click();
  byId("files").onchange = ({ target }) => {
    check([...target.files].map((file) => [file.name, file]));
    target.value = "";
  };
  // The byte-order mark keeps the setting for files' encodings from applying to it.
  byId("paste").onsubmit = () => check([["Pasted text", new Blob(["\ufeff", byId("text").value])]]);
  byId("text").onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) byId("paste").requestSubmit();
  };
  byId("sign-in").onsubmit = () => {
    headers = { Authorization: `Bearer ${byId("token").value.replace(/[^!-~]/g, "")}` };
    connect();
  };
  byId("cancel").onclick = () => running?.abort();
  byId("download").onclick = () => hldView.download("hld-report.html", "text/html", report);
  byId("again").onclick = () => {
    history.pushState(null, "", location.pathname);
    showSection();
  };
  connect();
})();
