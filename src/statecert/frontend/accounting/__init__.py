"""Every clause in reach of a system is interpreted, inert or unread."""
