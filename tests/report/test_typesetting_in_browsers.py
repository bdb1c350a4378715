"""The formulas as Chromium and Firefox lay them out, from a file."""

import json
import os
import re
import shutil
import subprocess

import pytest

CLAIMS = (
    "fm-extension-bound or sequential-coherence or posterior-ratio or regret-density-form or gain-identity"
)
# Printed A4 with its margins is about so many pixels wide.
PAPER = 700
# It is run with all claims unfolded, and with the rules for print applied to the screen.
MEASURE = """
for (const details of document.querySelectorAll("details")) details.open = true;
for (const rule of [...document.styleSheets].flatMap(sheet => [...sheet.cssRules]))
  if (["print", "screen"].includes(rule.media?.mediaText))
    rule.media.mediaText = rule.media.mediaText === "print" ? "all" : "not all";
const box = element => element.getBoundingClientRect();
const shown = selector => [...document.querySelectorAll(selector)].filter(element => box(element).width);
const below = (lower, upper) => box(lower).top >= box(upper).bottom - 3;
const links = shown("math a");
const found = {
  fractions: shown("mfrac").map(({children: [top, bottom]}) => below(bottom, top)),
  limits: shown("munderover").map(({children: [sign, under, over]}) => below(under, over)),
  links: links.map(link => document.getElementById(link.hash.slice(1)) !== null),
  fitting: shown("math").map(math => box(math).right <= box(math.closest(".formula")).right + 1),
  legible: shown("mi, mn, mo, mtext").map(leaf => parseFloat(getComputedStyle(leaf).fontSize) > 11.9),
};
console.log(`MEASURED ${JSON.stringify(found)}`);
"""
QUIET_FIREFOX = {
    "devtools.console.stdout.content": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
}


@pytest.fixture(scope="module")
def page(new_project):
    project = new_project()
    finished = project.verify("-k", CLAIMS, "--cases", 24, "--no-proofs")
    assert finished.returncode == 0, finished.stderr
    file = project.folder / "reports/latest/index.html"
    measuring = f"<style>html {{ width: {PAPER}px }}</style><script>{{{MEASURE}}}</script></body>"
    file.write_text(file.read_text(encoding="utf-8").replace("</body>", measuring), encoding="utf-8")
    return file


@pytest.mark.parametrize("browser", ["chromium", "firefox-esr"])
def test_formulas_are_laid_out_linked_and_fit_the_paper(browser, page, tmp_path):
    if not shutil.which(browser) and not os.environ.get("CI"):
        pytest.skip(f"{browser} is not installed")
    preferences = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in QUIET_FIREFOX.items())
    (tmp_path / "user.js").write_text("".join(preferences))
    options = {
        "chromium": ["--no-sandbox", "--enable-logging=stderr", f"--user-data-dir={tmp_path}", "--dump-dom"],
        "firefox-esr": ["--offline", "--profile", tmp_path, "--screenshot", tmp_path / "page.png"],
    }
    command = [browser, "--headless", *options[browser], page.as_uri()]
    done = subprocess.run(command, capture_output=True, text=True, timeout=180, check=False)
    report = re.search(r'MEASURED (\{\\?"fractions.*?\]\})', done.stderr + done.stdout)
    assert report, done.stderr
    for name, checks in json.loads(report[1].replace('\\"', '"')).items():
        assert (name, len(checks) > 3, checks.count(False)) == (name, True, 0)
