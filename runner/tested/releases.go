package tested

// release is one CLI as its makers publish it on npm, with a tarball for each platform.
type release struct {
	version string
	// tarball is a path in the registry, with {version} and {platform}.
	tarball string
	// folder matches the part of the tarball that is installed, and program is within that.
	folder, program string
	// integrity has each platform's checksum. A test keeps it equal to .ci/tools/package-lock.json.
	integrity map[string]string
}

var releases = map[string]release{
	"claude": {
		version: "2.1.328",
		tarball: "@anthropic-ai/claude-code-{platform}/-/claude-code-{platform}-{version}.tgz",
		folder:  "package", program: "claude",
		integrity: map[string]string{
			"darwin-arm64":     "sha512-BIKLsj2MTaXfWJBE+Wr5ismdpTD0Oju5VmSix8ybBpe4rthXnrrhfMI8iikRQ4Qln5rlcpJyKjVf6CgrZdQASw==",
			"darwin-x64":       "sha512-SuFIh/OGu/qCCAw9aGldbpcu1OZMozDjZVZGfM6T8Cek+40Lg2fOpB9NHKi71nPHOznjn01xLuZ2HuZboodn6A==",
			"linux-arm64":      "sha512-zeWsClzx/rli8q6RsngKisu5BnuZ41J7Htp0qgsdZomaJCINiksf+mewQ/gyaylKajBZCoE9Z8R+OkLMjIkJig==",
			"linux-x64":        "sha512-KuzL+dBHgDCFTHJxwW+xuBJdVKfBsesGx2BBcTOG9sYDGoAD7b1hUV8rsTS4xjoJsB2SmeGraGjBiFuhrYuC9w==",
			"linux-arm64-musl": "sha512-7WgJJKqF3+ZHug9afhVfiEouUME1Y4dApnwqXDK0N06ipIyTPmE7Mqi53FfmUZI7In651SI4ZN7A14xGoe3M2w==",
			"linux-x64-musl":   "sha512-JiYOp70eNGo+NQGwfPOyzupUf4rVjXd2cXpyF1elbp97mR22tagM7qlCQ/8jGrKSce82/ZKkyXQo39IsQjnNLQ==",
		},
	},
	"codex": {
		version: "0.169.0",
		tarball: "@openai/codex/-/codex-{version}-{platform}.tgz",
		folder:  "package/vendor/*", program: "bin/codex",
		integrity: map[string]string{
			"darwin-arm64": "sha512-5WsWFBbVP78D+6FvNo1MMVxLPZdmcoQlqVJFrF4qx/TmvneLnMQKtLyXkUo54XOTDfoYKpNouTJ/F7gTVA8FnQ==",
			"darwin-x64":   "sha512-K1FKSsSLl9v3z5TeagBQXyQRDBIGB5Jncy5dxsRxwT3aaTqN3AI8VrCfoxBxKMOOU9O2QX1vg7WkBwNVth/s9A==",
			"linux-arm64":  "sha512-NZ/DaQUpcQmxmqee7Z9uC1rzw3GhSbooawcaTe1LN5Yk+WlinUKGdTXJgClRT/9ogQEEM9TWxYzvxPfj5G/xFg==",
			"linux-x64":    "sha512-o05NyAOCDygSPRo1yinzxvkRSdmsZyBD9E7mbpmjRanSfM8lypqWtQgEo4XfNkwhuCR2aFu8mlGOsQGFXVbVww==",
		},
	},
}
