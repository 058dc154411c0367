"""Whether the visitor sits at the machine that runs the app, and so may read a deck's private notes."""

from collections.abc import Mapping

from pages._host import host, st

_OF_A_PROXY = ("forwarded", "x-forwarded", "x-real-ip", "via", "cf-")


def is_the_lecturer() -> bool:
    # Streamlit gives no address for a connection from this machine.
    is_plain = host.has_a_connection() and st.context.ip_address is None and not st.get_option("server.baseUrlPath")
    return is_plain and is_direct(st.context.headers.to_dict(), st.get_option("server.port"))


def is_direct(headers: Mapping[str, str], port: int) -> bool:
    """A proxy on this machine connects from it too. But its visitor's browser asked for another host or port."""
    named = {name.lower(): value for name, value in headers.items()}
    own = [f"{host}:{port}" for host in ("localhost", "127.0.0.1", "[::1]")]
    is_passed_on = any(name.startswith(_OF_A_PROXY) for name in named)
    return named.get("host") in own and named.get("origin", "").partition("://")[2] in own and not is_passed_on
