import http.client

import psutil
import pytest

HANDSHAKE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}


def get(server, path, headers):
    connection = http.client.HTTPConnection("127.0.0.1", server.port)
    connection.request("GET", path, headers=headers)
    response = connection.getresponse()
    connection.close()
    return response


@pytest.mark.parametrize(
    ("host", "origin", "status"),
    [
        ("localhost:9000", "http://localhost:9000", 101),  # as through an SSH tunnel
        ("dashboard.invalid", "http://dashboard.invalid", 403),
        ("localhost:9000", "http://localhost:9001", 403),
    ],
)
def test_only_the_servers_own_page_gets_a_session(server, host, origin, status):
    assert get(server, "/_stcore/stream", {**HANDSHAKE, "Host": host, "Origin": origin}).status == status


def test_the_server_listens_on_loopback_only(server):
    sockets = psutil.Process(server.process.pid).net_connections()
    assert {each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN} == {"127.0.0.1"}


def test_the_browser_is_told_to_load_nothing_from_elsewhere(server):
    assert get(server, "/", {}).headers["Content-Security-Policy"].startswith("default-src 'self'")
