"""The filter that django-filter's FilterSet uses for a ulid."""

import django_filters

from .fields import UlidField
from .forms import UlidFormField


class UlidFilter(django_filters.Filter):
    field_class = UlidFormField


django_filters.FilterSet.FILTER_DEFAULTS[UlidField] = {"filter_class": UlidFilter}

# Its FilterSet for Django REST framework has a copy of the table.
if hasattr(django_filters, "rest_framework"):
    django_filters.rest_framework.FilterSet.FILTER_DEFAULTS[UlidField] = {
        "filter_class": UlidFilter
    }
