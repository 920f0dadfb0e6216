"""The form field, and the validation that all of the fields share."""

from django import forms
from django.core.exceptions import ValidationError

from .. import parse_or_none


def validated(value: object) -> str:
    if (parsed := parse_or_none(value)) is None:
        raise ValidationError("Enter a valid ULID.", code="invalid")
    return parsed


class UlidFormField(forms.CharField):
    def to_python(self, value: object) -> str | None:
        text = super().to_python(value)
        return validated(text) if text else None
