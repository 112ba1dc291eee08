"""A database query becomes a table of text. No message repeats a credential."""

import re
from urllib.parse import quote

import pyarrow as pa
from sqlalchemy import URL, Connection, NullPool, create_engine, make_url
from sqlalchemy.exc import ArgumentError, NoSuchModuleError

from detectcore.errors import DetectcoreError, TooLargeError
from detectcore.log.cells import cell_text
from detectcore.progress import report
from detectcore.reading.headers import column_names
from detectcore.reading.parquet import MAX_ROWS

_BATCH_ROWS = 20_000
_PUBLIC_PARAMETERS = ("host", "port", "dbname")
_FORM = "Write it as postgresql://USER:PASSWORD@HOST/NAME, with %40 for any other @."


def query_table(address: str, query: str) -> pa.Table:
    """The rows of a SELECT, each cell as a file would spell it. `address` is a SQLAlchemy URL."""
    url = _parsed(address)
    # The errors' causes are dropped, since a traceback would show them unmasked.
    try:
        with create_engine(url, poolclass=NullPool).connect() as connection:
            return _fetched(connection, query)
    except DetectcoreError, MemoryError:
        raise
    except (ImportError, NoSuchModuleError) as error:
        cause = _masked(error, url)
        raise DetectcoreError(f"That database's driver is missing ({cause}). Install it with pip.") from None
    except Exception as error:  # drivers raise errors of their own
        raise DetectcoreError(
            f"The database gave no rows: {_masked(error, url)}. Check the address and the query."
        ) from None


def _parsed(address: str) -> URL:
    try:
        url = make_url(re.sub("^postgres://", "postgresql://", address.strip()))
    except ArgumentError, ValueError:
        raise DetectcoreError(f"The database's address cannot be read. {_FORM}") from None
    # Otherwise the rest of the password would be looked up, and reported, as a host.
    if url.password is not None and "@" in address.partition("://")[2].partition(":")[2].partition("@")[2]:
        raise DetectcoreError(f"The database's address has more than one @. {_FORM}")
    return url


def _fetched(connection: Connection, query: str) -> pa.Table:
    """Nothing is committed. The query goes to the driver as typed, with its colons and percent signs."""
    connection.execution_options(stream_results=True, no_parameters=True, postgresql_readonly=True)
    report("Querying the database")
    rows = connection.exec_driver_sql(query)
    schema = pa.schema((name, pa.large_string()) for name in column_names(list(rows.keys())))
    batches, count = [], 0
    for batch in rows.partitions(_BATCH_ROWS):
        if (count := count + len(batch)) > MAX_ROWS:
            raise TooLargeError(f"The query gives more than {MAX_ROWS:,} rows. Ask for a shorter period.")
        columns = [list(map(cell_text, cells)) for cells in zip(*batch, strict=True)]
        batches.append(pa.record_batch(columns, schema))
        report(f"Fetched {count:,} rows")
    return pa.Table.from_batches(batches, schema)


def _masked(error: Exception, url: URL) -> str:
    """The driver's first line, without the user, the password or any parameter that may be one.

    >>> _masked(OSError('user "ann", key s3cr3t: no'), make_url("x://ann@h/d?odbc=UID%3Dann;PWD%3Ds3cr3t"))
    'user "***", key ***: no'
    """
    private = [url.username, url.password]
    for name, values in url.normalized_query.items():
        if name not in _PUBLIC_PARAMETERS:
            private += [*values, *(part for value in values for part in re.split("[;=]", value))]
    spellings = {spelling for word in private if word for spelling in (word, quote(word, safe=""))}
    message = str(getattr(error, "orig", None) or error).strip() or type(error).__name__
    for word in sorted(spellings, key=len, reverse=True):
        message = re.sub(rf"(?<![^\W_]){re.escape(word)}(?![^\W_])", "***", message)
    return message.splitlines()[0].rstrip(".")
