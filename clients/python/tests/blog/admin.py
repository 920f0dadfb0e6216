from django.contrib import admin

from .models import Comment, Post


class Comments(admin.TabularInline):
    model = Comment
    extra = 0


@admin.register(Post)
class PostAdmin(admin.ModelAdmin):
    list_display = readonly_fields = ["id", "created_at"]
    list_filter = ["created_at"]
    date_hierarchy = "created_at"
    search_fields = ["id", "title"]
    inlines = [Comments]
