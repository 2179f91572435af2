"""The pages of dim and sweep, as headless Chromium lays them out."""

import html
import json
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import samples

BROWSER = shutil.which("chromium-headless-shell") or shutil.which("chromium")
FILE = '<img src=x onerror=alert(1)> &amp; "it\'s" ' + "long" * 20 + ".csv"
COLUMN = "</pre><script>alert(1)</script>"

# The pages forbid scripts, so another page measures them, in frames as wide as a phone and a desktop.
INSPECTOR = """<!DOCTYPE html><iframe src="page.html" width="360" height="700" frameborder="0"></iframe>
<iframe src="page.html" width="1200" height="700" frameborder="0"></iframe><output></output><script>
const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
const texts = (parent, selector) => [...parent.querySelectorAll(selector)].map(node => node.textContent);
function inspect(figure) {
  const svg = figure.querySelector(".plot"), frame = svg.getBoundingClientRect();
  const labels = [...svg.querySelectorAll("text")];
  const boxes = labels.map(label => label.getBoundingClientRect());
  const drawn = [...svg.querySelectorAll("polyline")].map(line => line.getBoundingClientRect());
  return {
    axes: texts(svg, ".axis"),
    ticks: labels.length - 2,
    legend: texts(figure, ".legend li"),
    lines: drawn.length,
    font: parseFloat(getComputedStyle(labels[0]).fontSize) * frame.width / svg.viewBox.baseVal.width,
    clipped: [...boxes, ...drawn].some(box =>
      box.left < frame.left || box.right > frame.right || box.top < frame.top || box.bottom > frame.bottom),
    crowded: boxes.some((box, i) => boxes.slice(i + 1).some(other => overlap(box, other))),
  };
}
onload = () => document.querySelector("output").textContent = JSON.stringify(
  [...document.querySelectorAll("iframe")].map(({contentWindow: view, contentDocument: page}) => ({
    title: page.title,
    text: page.body.innerText,
    overflows: page.documentElement.scrollWidth > page.documentElement.clientWidth,
    outside: page.querySelectorAll("script, img, link, iframe, object, [src], [href]").length +
             view.performance.getEntriesByType("resource").length,
    rows: page.querySelectorAll("tr").length,
    figures: [...page.querySelectorAll("figure")].map(inspect),
  })));
</script>"""


def lay_out():
    Path("inspector.html").write_text(INSPECTOR)
    offline = "--host-resolver-rules=MAP * ~NOTFOUND", "--disable-background-networking"
    # The sandbox does not work for root, or in most containers.
    local = "--no-sandbox", "--allow-file-access-from-files", f"--user-data-dir={Path('profile').resolve()}"
    command = BROWSER, "--headless", *offline, *local, "--dump-dom", Path("inspector.html").resolve().as_uri()
    dom = subprocess.run(command, capture_output=True, text=True, timeout=60, check=True).stdout
    return json.loads(html.unescape(re.search("<output>(.*?)</output>", dom, re.DOTALL)[1]))


@pytest.mark.slow
@pytest.mark.skipif(BROWSER is None, reason="needs Chromium: run launch/install-deps browser")
@pytest.mark.parametrize("command", [["dim"], ["sweep", "-k", 10]], ids=["dim", "sweep"])
def test_a_page_is_whole_offline_readable_on_a_phone_and_keeps_names_as_text(rankcover, command):
    np.savetxt(FILE, samples.gaussian(3000, 6), delimiter=",", header=f"{COLUMN},b,c,d,e,f", comments="")
    rankcover.run(*command, FILE, "--columns", f"{COLUMN},b,c,d,e", "-o", "page.html")
    assert not re.search(r"https?:|url\(|@import", Path("page.html").read_text())
    for page in lay_out():
        assert FILE in page["title"]
        assert FILE in page["text"]
        assert COLUMN in page["text"]
        assert (page["outside"], page["overflows"], len(page["figures"])) == (0, False, 5)
        assert page["rows"] >= 5
        for figure in page["figures"]:
            assert len(list(filter(None, figure["axes"]))) == 2
            assert figure["ticks"] >= 4
            assert len(figure["legend"]) == figure["lines"] >= 1
            assert figure["font"] >= 10.5
            assert (figure["clipped"], figure["crowded"]) == (False, False)
