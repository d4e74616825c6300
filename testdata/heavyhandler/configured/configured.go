// Package configured relies on the blocking calls and handler constructors that the settings name.
package configured

import "example.com/testdata/heavyhandler/sdk"

func subscribe(c sdk.Client) {
	sdk.Subscribe(
		func(any) bool { return c.Upload("a") == nil }, // want `filter makes a blocking call \(.Client.Upload.\)`
		func(any) { _ = c.Upload("a") },                // want `event handler makes a blocking call`
	)
	sdk.Subscribe(nil, func(any) { _ = c.Name() })
	sdk.Schedule(func(any) { _ = c.Upload("a") })
}
