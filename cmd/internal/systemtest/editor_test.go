//go:build e2e

package systemtest

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// session is what the user does in Neovim.
const session = `
local function await(what, done) assert(vim.wait(120000, done, 20), 'timed out waiting for ' .. what) end

vim.cmd.edit('cordon.go')
await('the finding', function() return #vim.diagnostic.get(0) > 0 end)
local found = vim.diagnostic.get(0)[1]
io.write(string.format('%s %d:%d\n', found.code, found.lnum + 1, found.col + 1))

vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
vim.lsp.buf.code_action({ apply = true, filter = function(action) return not action.title:match('^Ignore') end })
await('the fix', function() return vim.bo.modified end)

vim.cmd.write()
await('the finding to go', function() return #vim.diagnostic.get(0) == 0 end)
`

func TestE2ENeovim(t *testing.T) {
	t.Parallel()
	manual := workdir{path: checkout}.read(t, "docs/editors.md")
	config := regexp.MustCompile("(?s)```lua\n(.*?)```").FindStringSubmatch(manual)
	require.NotNil(t, config, "the manual shows no init.lua")
	home := workdir{path: t.TempDir()}
	home.write(t, tree{"init.lua": config[1], "session.lua": session})

	// Neovim must agree with the command on columns after text that is not ASCII.
	code := regexp.MustCompile(`_, err :=|return retry`).ReplaceAllString(fixture(t, "shapes")["staleretry_closure.go"], "/* größe 😀 */ $0")
	for name, text := range map[string]string{"plain": code, "BOM and CRLF": "\uFEFF" + strings.ReplaceAll(code, "\n", "\r\n")} {
		t.Run(name, func(t *testing.T) {
			user, twin := newModule(t, tree{"cordon.go": text}), newModule(t, tree{"cordon.go": text})
			want := twin.findings(t)
			require.Len(t, want, 1)
			twin.expect(t, 0, ctrlvet(t), "-fix", "-unsafe-fixes")

			user.env = []string{"PATH=" + binDir + string(os.PathListSeparator) + os.Getenv("PATH"), "XDG_STATE_HOME=" + home.path}
			shown := user.expect(t, 0, installed(t, "nvim"), "--headless", "-n", "-i", "NONE", "-u", filepath.Join(home.path, "init.lua"), "-l", filepath.Join(home.path, "session.lua"))
			assert.Equal(t, fmt.Sprintf("%s %d:%d\n", want[0].Rule, want[0].Line, want[0].Column), shown.stdout)
			assert.Equal(t, twin.read(t, "cordon.go"), user.read(t, "cordon.go"))
		})
	}
}
