package plans

import "strings"

func TierOf(plan string) string {
	tier, _, found := strings.Cut(plan, "/")
	if !found {
		panic("the plan has no tier")
	}
	return tier
}

func RegionOf(plan string) string {
	_, region, found := strings.Cut(plan, "@")
	if !found {
		panic("the plan has no region")
	}
	if len(region) > 12 {
		panic("the region is too long") // hidden datapanic
	}
	return region
}
