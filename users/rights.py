"""Staff hand out only the permissions that they hold, and manage only those who hold no more."""

from typing import Any

from django.contrib import admin
from django.contrib.auth.models import Group, Permission
from django.db.models import Q, QuerySet
from django.http import HttpRequest

from users.models import User


def beyond(staff: Any, rows: QuerySet[Any]) -> QuerySet[Any]:
    """Keep the permissions that `staff` lacks, or the groups or users that have one.

    It reads the tables, since Django's own calls find no permission on a deactivated user.
    """
    if staff.is_superuser:
        return rows.none()
    lacking = Permission.objects.exclude(user=staff.pk).exclude(group__user=staff.pk)
    by_model: dict[type, Q] = {
        Permission: Q(pk__in=lacking),
        Group: Q(permissions__in=lacking),
        User: Q(is_superuser=True)
        | Q(user_permissions__in=lacking)
        | Q(groups__permissions__in=lacking),
    }
    return rows.filter(by_model[rows.model])


class WithinOwnRights(admin.ModelAdmin):
    """For the admins of users and groups. Django's let anyone who may edit them grant anything."""

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_change_permission(request, obj) and self._reaches(request, obj)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_delete_permission(request, obj) and self._reaches(request, obj)

    def formfield_for_manytomany(self, db_field: Any, request: Any = None, **kwargs: Any) -> Any:
        field: Any = super().formfield_for_manytomany(db_field, request, **kwargs)
        field.queryset = field.queryset.exclude(pk__in=beyond(request.user, field.queryset))
        return field

    def _reaches(self, request: HttpRequest, obj: Any) -> bool:
        return not obj or not beyond(request.user, self.model.objects.filter(pk=obj.pk)).exists()
