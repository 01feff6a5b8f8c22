"""The messages of Karmada's estimator service, as bytes."""

from collections.abc import Mapping

SERVICE = "/github.com.karmada_io.karmada.pkg.estimator.service.Estimator/"


def varint(number: int) -> bytes:
    number &= 2**64 - 1
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number: int, *values: int | str | bytes) -> bytes:
    """Several values repeat the field."""
    def encode(value: int | str | bytes) -> bytes:
        if isinstance(value, int):
            return varint(number << 3) + varint(value)
        data = value.encode() if isinstance(value, str) else value
        return varint(number << 3 | 2) + varint(len(data)) + data
    return b"".join(map(encode, values))


def requests(number: int, amounts: Mapping[str, str]) -> bytes:
    return field(number,
                 *(field(1, name) + field(2, field(1, amount)) for name, amount in amounts.items()))


def replicas_call(cluster: str, amounts: Mapping[str, str], node_claim: bytes = b"") -> bytes:
    """For MaxAvailableReplicas."""
    return field(1, cluster) + field(2, field(1, node_claim) + requests(5, amounts))


def count_in(reply: bytes) -> int:
    number = sum((byte & 127) << 7 * i for i, byte in enumerate(reply[1:]))
    return number - 2**64 if number >= 2**63 else number
