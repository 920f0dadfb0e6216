"""The field that Django REST framework's ModelSerializer uses for a ulid."""

from rest_framework import serializers

from .fields import UlidField
from .forms import validated


class UlidSerializerField(serializers.Field):
    def to_internal_value(self, data: object) -> str:
        return validated(data)

    def to_representation(self, value: object) -> str:
        return validated(value)


serializers.ModelSerializer.serializer_field_mapping[UlidField] = UlidSerializerField
