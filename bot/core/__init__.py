"""Every rule of the bot, written once and free of any platform."""
