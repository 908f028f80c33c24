"""An older form never silently undoes a newer one."""

from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _


class VersionedForm(forms.ModelForm):
    """Carries a digest of the values that it was opened with. Validate it in a transaction.

    If they have changed, it is invalid once, and `newer` is the row as it stands.
    """

    version = forms.CharField(widget=forms.HiddenInput, required=False)
    newer: Any = None

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk:
            self.initial["version"] = self._version_of(self.instance)

    def clean(self) -> dict[str, Any] | None:
        if seen := self.cleaned_data.get("version"):
            rows = type(self.instance)._base_manager.select_for_update()
            row = rows.filter(pk=self.instance.pk).first()
            if row and (current := self._version_of(row)) != seen:
                self.newer, self.data = row, self.data.copy()  # type: ignore[attr-defined]
                self.data["version"] = current
                text = _(
                    "This was changed after you opened the form, so nothing was saved. "
                    "Save again to replace those changes with yours."
                )
                self.add_error(None, text)
        return super().clean()

    def _version_of(self, row: Any) -> str:
        values = forms.model_to_dict(row, list(self.fields))
        return salted_hmac(__name__, repr(values), algorithm="sha256").hexdigest()


class VersionedAdmin(admin.ModelAdmin):
    def get_form(
        self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any
    ) -> Any:
        if obj:
            kwargs["form"] = type(self.form.__name__, (VersionedForm, self.form), {})
        return super().get_form(request, obj, change=change, **kwargs)

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        fieldsets = super().get_fieldsets(request, obj)
        if not obj or not self.has_change_permission(request, obj):
            return fieldsets
        return [*fieldsets, (None, {"fields": ["version"], "classes": ["hidden"]})]
