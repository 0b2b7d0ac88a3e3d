package protocol

// Reshape is something that the runner did to the agent's commits, of which the agent's answer cannot tell.
type Reshape string

// The Reshapes.
const (
	// RewriteMerged and RewriteAppended mean that the agent rewrote the commits that it found. Its files
	// went on top of those instead, as a merge of the base or as a plain commit.
	RewriteMerged   Reshape = "rewrite_merged"
	RewriteAppended Reshape = "rewrite_appended"
	// RewriteDropped is a rewrite that changed no file, and so left nothing.
	RewriteDropped Reshape = "rewrite_dropped"
	// StartRebased and StartMerged brought the work up to date with StartRef, and BaseMerged with BaseBranch.
	StartRebased Reshape = "start_rebased"
	StartMerged  Reshape = "start_merged"
	BaseMerged   Reshape = "base_merged"
)
