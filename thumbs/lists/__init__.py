"""Likers, histories, rankings and hot items. Other apps read them through `thumbs.selectors`."""
