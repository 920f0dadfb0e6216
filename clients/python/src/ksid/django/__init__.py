"""ulid for Django. Add "ksid.django" to INSTALLED_APPS."""

from .fields import CreatedAtField, PublicId, UlidAutoField, UlidField
from .forms import UlidFormField

__all__ = ["CreatedAtField", "PublicId", "UlidAutoField", "UlidField", "UlidFormField"]
