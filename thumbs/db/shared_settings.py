"""Settings that MySQL remembers, so that a process which lacks them still syncs like the rest."""

from collections.abc import Iterable, Mapping

from thumbs.models import SharedSetting


def merge(own: Mapping[str, str]) -> dict[str, str]:
    """Give every shared setting, after adding those of this process that are new."""
    shared = dict(SharedSetting.objects.values_list("name", "value"))
    SharedSetting.objects.bulk_create(
        [SharedSetting(name=name, value=own[name]) for name in sorted(own.keys() - shared.keys())],
        ignore_conflicts=True,
    )
    return {**own, **shared}


def overrule(name: str, value: str) -> None:
    if merge({name: value})[name] != value:
        SharedSetting.objects.filter(name=name).update(value=value)


def withdraw(names: Iterable[str]) -> None:
    SharedSetting.objects.filter(name__in=names).delete()
