package slack

// voice says whose words a message holds.
type voice int

const (
	// unvouched words are an app's, or of a subtype that is not known here. They start nothing, and are not trusted in a thread.
	unvouched voice = iota
	// personal words were typed by the message's user.
	personal
	// notice is Slack's own record of something that happened, and is left out everywhere.
	notice
)

// subtypes has every subtype of message. One that Slack adds later is unvouched.
var subtypes = map[string]voice{
	"":                 personal,
	"file_share":       personal,
	"me_message":       personal,
	"thread_broadcast": personal,
	"reply_broadcast":  personal,

	"bot_message":       unvouched,
	"slackbot_response": unvouched,
	"document_mention":  unvouched,
	"file_comment":      unvouched,
	"file_mention":      unvouched,

	// An edit does not ask again.
	"message_changed":   notice,
	"message_deleted":   notice,
	"message_replied":   notice,
	"tombstone":         notice,
	"ekm_access_denied": notice,

	"channel_archive":             notice,
	"channel_convert_to_private":  notice,
	"channel_convert_to_public":   notice,
	"channel_join":                notice,
	"channel_leave":               notice,
	"channel_name":                notice,
	"channel_posting_permissions": notice,
	"channel_purpose":             notice,
	"channel_topic":               notice,
	"channel_unarchive":           notice,
	"group_archive":               notice,
	"group_join":                  notice,
	"group_leave":                 notice,
	"group_name":                  notice,
	"group_purpose":               notice,
	"group_topic":                 notice,
	"group_unarchive":             notice,

	"assistant_app_thread": notice,
	"bot_add":              notice,
	"bot_remove":           notice,
	"huddle_thread":        notice,
	"pinned_item":          notice,
	"unpinned_item":        notice,
	"reminder_add":         notice,
}

func voiceOf(subtype, botID string) voice {
	v := subtypes[subtype]
	if v == personal && botID != "" {
		return unvouched
	}
	return v
}
