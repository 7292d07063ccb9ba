"""Opens a report of the reference results in headless Chromium, wide and narrow."""

import html
import json
import pathlib
import re
import shutil
import subprocess
import sys
import tempfile

browser = shutil.which("chromium") or shutil.which("google-chrome")
if browser is None:
    print("skipped: there is no chromium")
    sys.exit(77)

executable, source = sys.argv[1], pathlib.Path(sys.argv[2])
LABEL = 'WM<img src=x> & "</svg><script>"'

# The page has no script of its own. This frame around it gives it a width, and measures it.
FRAME = """<body><iframe src="report.html" width="%d" height="900" onload="measure(this)"></iframe>
<script>
function measure(frame) {
  const page = frame.contentDocument, all = (what) => [...page.querySelectorAll(what)];
  const cut = (text) => {
    const box = text.getBoundingClientRect(), svg = text.ownerSVGElement.getBoundingClientRect();
    return box.left < svg.left - 1 || box.right > svg.right + 1 || box.bottom > svg.bottom + 1;
  };
  document.body.textContent = JSON.stringify({
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    active: all("script, img, link, iframe, a").length,
    sections: all("h2").map((heading) => heading.textContent),
    charts: all("figure > svg").length,
    smallest: Math.min(...all("svg text").map((text) => text.getBoundingClientRect().height)),
    cut: all("svg text").filter(cut).map((text) => text.textContent),
    text: page.body.textContent,
  });
}
</script>"""


def look(folder, width):
    (folder / "frame.html").write_text(FRAME % width)
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
    flags += ["--allow-file-access-from-files", f"--user-data-dir={folder / 'profile'}"]
    command = [browser, *flags, "--dump-dom", (folder / "frame.html").as_uri()]
    dom = subprocess.run(command, capture_output=True, check=True, timeout=300).stdout.decode()
    return json.loads(html.unescape(re.search("<body>(.*)</body>", dom, re.S).group(1)))


with tempfile.TemporaryDirectory() as name:
    folder = pathlib.Path(name)
    references = sorted(source.glob("results/procurement-*.json"))
    odd = json.loads(references[0].read_text())
    odd["machine"]["label"] = LABEL
    odd["cases"] += [dict(case, host=LABEL) for case in odd["cases"]]
    (folder / "odd.json").write_text(json.dumps(odd))
    arguments = [*references, folder / "odd.json", "--price", f"{LABEL}=30000"]
    subprocess.run([executable, "report", *arguments, "--out", folder / "report.html"], check=True)

    for width in (1280, 375):
        seen = look(folder, width)
        assert seen["overflow"] <= 0, f"the page scrolls sideways at {width} px"
        assert seen["active"] == 0 and LABEL in seen["text"], "a label did not stay text"
        assert "Roofline" in seen["sections"] and len(seen["sections"]) >= 14, seen["sections"]
        assert seen["charts"] >= 20 and seen["smallest"] >= 9, (seen["charts"], seen["smallest"])
        assert not seen["cut"], seen["cut"]
        assert not re.search(r"\b(nan|inf)\b", seen["text"])
