"""What the frameworks' public IDs share."""


def sendable(value: object) -> object:
    """Drivers refuse a NUL, as in a URL with %00. No public ID has a "?" either."""
    return value.replace("\0", "?") if isinstance(value, str) else value
