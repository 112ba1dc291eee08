"""IP addresses and mail addresses, reduced to what stays the same for one person."""

import re
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Network
from socket import AF_INET6, inet_pton

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from detectcore.log.cells import Cells

_MAPPED = 0xFFFF  # an IPv4 address is written ::ffff:a.b.c.d
_IPV4 = re.compile(
    r"(?:\[?::ffff:)?0*(\d{1,3})\.0*(\d{1,3})\.0*(\d{1,3})\.0*(\d{1,3})(?![\d.])", re.IGNORECASE
)
_IPV6 = re.compile(r"\[?([0-9a-f:]+)", re.IGNORECASE)


def addresses(written: Cells) -> pa.Array:
    """A number for each IP address; null if it is none.

    An IPv6 address counts by its first 64 bits, since a device changes the rest daily.
    """
    packed = b"".join(map(_packed, written.fill_null("").to_pylist()))
    high, low = np.frombuffer(packed, ">u8").astype(np.uint64).reshape(-1, 2).T
    number = np.where((high == 0) & (low >> 32 == _MAPPED), low & 0xFFFFFFFF, high)
    return pa.array(number, mask=number == 0)


def networks(written: Cells) -> pa.Array:
    """As `addresses`, for the /24 of IPv4 and the /48 of IPv6: the blocks that one customer can rent."""
    found = addresses(written)
    number = found.fill_null(0).to_numpy()
    host_bits = np.where(number >> 32 == 0, np.uint64(8), np.uint64(16))
    return pa.array(number >> host_bits << host_bits, mask=number == 0)


def shown_address(number: int, masked: bool) -> str:
    """
    >>> [shown_address(number, True) for number in (0xCB007109, 0x20010DB800AA0001)]
    ['203.0.113.x', '2001:db8:aa:x::/64']
    """
    if number >> 32:
        return f"{_groups(number)}:x::/64" if masked else str(IPv6Network((number << 64, 64)))
    text = str(IPv4Address(number))
    return text.rpartition(".")[0] + ".x" if masked else text


def shown_network(number: int) -> str:
    return f"{_groups(number)}::/48" if number >> 32 else f"{IPv4Address(number)}/24"


def mailboxes(written: Cells) -> Cells:
    """Without case, dots and plus tags; null where only a domain is given.

    >>> mailboxes(pa.chunked_array([["Jo <J.Doe+7@Example.com>", "example.com"]])).to_pylist()
    ['jdoe@example.com', None]
    """
    name, domain = _mail_parts(written)
    name = pc.replace_substring(name, ".", "")
    # A name that was starred out for privacy stands for many people.
    known = pc.and_(pc.not_equal(name, ""), pc.invert(pc.match_substring(name, "*")))
    return pc.if_else(known, pc.binary_join_element_wise(name, domain, pa.scalar("@", name.type)), None)


def domains(written: Cells) -> Cells:
    return _mail_parts(written)[1]


def shown_mailbox(mailbox: str, masked: bool) -> str:
    name, _, domain = mailbox.partition("@")
    return f"{name[: min(2, len(name) // 2)]}…@{domain}" if masked else mailbox


def _mail_parts(written: Cells) -> tuple[Cells, Cells]:
    """The name up to its tag, and the domain, which is null if it is none. One regex is five times slower."""
    _, address = _split_at_last(pc.utf8_lower(written), "<")
    name, domain = _split_at_last(pc.utf8_trim(pc.replace_substring(address, "mailto:", ""), " \t>."), "@")
    name = pc.list_element(pc.split_pattern(pc.ascii_ltrim(name, "@"), "+", max_splits=1), 0)
    is_domain = pc.and_not(pc.match_substring(domain, "."), pc.match_substring(domain, " "))
    domain = pc.if_else(pc.equal(domain, "googlemail.com"), "gmail.com", domain)
    return name, pc.if_else(is_domain, domain, None)


def _split_at_last(texts: Cells, mark: str) -> tuple[Cells, Cells]:
    """The mark is put in front first, so that a text without it is all second part."""
    parts = pc.split_pattern(pc.binary_replace_slice(texts, 0, 0, mark), mark, max_splits=1, reverse=True)
    return pc.list_element(parts, 0), pc.list_element(parts, 1)


def _groups(number: int) -> str:
    return ":".join(f"{number >> shift & 0xFFFF:x}" for shift in (48, 32, 16))


def _packed(text: str) -> bytes:
    """Sixteen bytes, all zero for what is no address."""
    try:
        return inet_pton(AF_INET6, text if ":" in text else "::ffff:" + text)
    except OSError, ValueError:  # it may have a port, a zone, padding, or the proxies that follow it
        text = text.strip()
    with suppress(OSError):
        if found := _IPV4.match(text):
            return inet_pton(AF_INET6, "::ffff:" + ".".join(found.groups()))
        if found := _IPV6.match(text):
            return inet_pton(AF_INET6, found[1])
    return bytes(16)
