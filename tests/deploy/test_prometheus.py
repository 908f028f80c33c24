import json
import re
import subprocess

import httpx
import yaml

from tests.deploy.files import DEPLOY, Listener, program
from thumbs.ops import jobs
from thumbsite.dev.process import free_port
from thumbsite.dev.waiting import wait_for
from users import tokens

FOLDER = DEPLOY / "prometheus"
RULES = yaml.safe_load((FOLDER / "alerts.yml").read_text())["groups"][0]["rules"]


def promtool(*arguments, **options):
    result = subprocess.run(
        [program("promtool"), *arguments], capture_output=True, text=True, check=False, **options
    )
    assert result.returncode == 0, result.stdout + result.stderr


def dashboard_queries():
    dashboard = json.loads((DEPLOY / "grafana/dashboards/thumbsite.json").read_text())
    return [
        re.sub(r"\$__(rate_interval|range)", "1m", target["expr"])
        for panel in dashboard["panels"]
        for target in panel["targets"]
    ]


def prometheus(folder, targets):
    """Prometheus with the shipped configuration, but scraping these ports, and often."""
    config = yaml.safe_load((FOLDER / "prometheus.yml").read_text())
    config["global"] = dict.fromkeys(config["global"], "1s")
    config["rule_files"] = [str(FOLDER / name) for name in config["rule_files"]]
    (job,) = config["scrape_configs"]
    del job["dns_sd_configs"]
    job["static_configs"] = [{"targets": [f"127.0.0.1:{port}" for port in targets]}]
    job["authorization"]["credentials_file"] = str(folder / "token")
    (folder / "token").write_text("scrape-token")
    (folder / "prometheus.yml").write_text(yaml.safe_dump(config))
    port = free_port()
    command = [
        program("prometheus"),
        f"--config.file={folder}/prometheus.yml",
        f"--storage.tsdb.path={folder}/data",
        f"--web.listen-address=127.0.0.1:{port}",
    ]
    return Listener("prometheus", folder, command, port=port)


def test_the_configuration_is_valid():
    promtool("check", "config", "--syntax-only", "prometheus.yml", cwd=FOLDER)


def test_the_alerts_fire_when_they_should():
    promtool("test", "rules", "alerts.test.yml", cwd=FOLDER)


def test_each_alert_has_a_test_and_instructions():
    for file in (FOLDER / "alerts.test.yml", DEPLOY.parent / "docs/monitoring.md"):
        assert [rule["alert"] for rule in RULES if rule["alert"] not in file.read_text()] == []


def test_every_query_finds_data_in_a_scrape_of_two_servers(make_web, tmp_path, alice, blog):
    def values(query):
        answer = httpx.get(f"{server.url}/api/v1/query", params={"query": query})
        results = answer.raise_for_status().json()["data"]["result"]
        return [float(each["value"][1]) for each in results if each["value"][1] != "NaN"]

    def like_on_both():
        for web in (first, second):
            httpx.put(f"{web.url}/api/v1/thumbs/blog/{blog.pk}", headers=headers).raise_for_status()
        return True

    headers = {"Authorization": f"Bearer {tokens.issue(alice)[0]}"}
    unlimited = {"THUMBS_USER_RATE": "off"}
    first, second = make_web(**unlimited), make_web(**unlimited)
    with prometheus(tmp_path, [first.port, second.port]) as server, first, second:
        like_on_both()
        jobs.sync_all()
        jobs.compensate()
        # With `bool`, a comparison gives 0 or 1 where it would give nothing for a healthy site.
        alerts = [re.sub(r" ([<>]) ", r" \1 bool ", rule["expr"]) for rule in RULES]
        wait_for(lambda: httpx.get(f"{server.url}/-/ready").is_success)
        wait_for(lambda: values("sum(up)") == [2])
        for query in [*dashboard_queries(), *alerts]:
            print(query)  # The last one printed is the one that found nothing.
            wait_for(lambda query=query: like_on_both() and values(query))

        wait_for(lambda: values("max(thumbs_changes_stored_total)") == [1])
        wait_for(lambda: values('sum(thumbs_writes_total{outcome="changed"})') == [1])
        page = httpx.get(f"{first.url}/metrics", headers={"Authorization": "Bearer scrape-token"})
        promtool("check", "metrics", input=page.text)
        manual = (DEPLOY.parent / "docs/monitoring.md").read_text()
        assert [n for n in re.findall(r"# TYPE (\S+)", page.text) if f"`{n}`" not in manual] == []
