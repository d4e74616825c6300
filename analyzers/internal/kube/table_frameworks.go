package kube

// Wrangler's clients and its OnChange are known by their shape.
var frameworks = []section{
	{paths: "sigs.k8s.io/cluster-api/util/patch github.com/fluxcd/pkg/runtime/patch", unpinned: "Cluster API v1, Flux runtime v0", rows: []row{
		{"NewHelper NewSerialPatcher", Entry{Object: PatchesFrom}},
		{"Helper.Patch SerialPatcher.Patch", Entry{Request: Request{Verb: Patch, Client: PatchHelper, Object: 1}, Work: APIWrite}},
	}},

	{paths: "github.com/rancher/wrangler/pkg/generic", unpinned: "v1.1 to v3", rows: []row{
		{"*Cache*.Get", Entry{Request: Request{Verb: Get, Client: Lister, Object: -1}}},
		{"*Cache*.GetByIndex *Cache*.List", Entry{Request: Request{Verb: List, Client: Lister, Object: -1}, Work: CacheList}},
		{"*Cache*.AddIndexer", Entry{Callback: Index}},
	}},
	{paths: "github.com/rancher/wrangler/pkg/relatedresource", unpinned: "v1.1 to v3", rows: []row{
		{"Watch WatchClusterScoped", Entry{Callback: Sync}},
	}},

	{paths: "knative.dev/pkg/controller", unpinned: "any release", rows: []row{
		{"EnsureTypeMeta HandleAll PassNew", Entry{Callback: OnEvent}},
		{"NewContext", Entry{StartUp: true}},
		{"NewPermanentError", Entry{Errors: PassesOn}},
	}},
	{paths: "knative.dev/pkg/reconciler", unpinned: "any release", rows: []row{{"ChainFilterFuncs Not Or", Entry{Callback: Filter}}}},
	{paths: "knative.dev/pkg/kmeta", unpinned: "any release", rows: []row{
		{"DeletionHandlingAccessor", Entry{Aliases: sameValue, Tombstones: Accepted, Fails: OnType}},
	}},
}
