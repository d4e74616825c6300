package kube

import (
	"go/types"
	"slices"
	"strings"
)

// IsWiringCall reports whether callee puts a component together, which a
// process does once, as it starts.
func IsWiringCall(callee types.Object) bool {
	if callee == nil || callee.Pkg() == nil {
		return false
	}
	switch path, name := callee.Pkg().Path(), callee.Name(); path {
	case toolsCachePath:
		return listsMember("AddEventHandler* AddTypedEventHandler* WaitFor*CacheSync* New*Informer*", name)
	case clientGoPath + "/informers":
		return listsMember("NewSharedInformerFactory* NewFilteredSharedInformerFactory", name)
	case clientGoPath + "/util/workqueue":
		return listsMember("New*", name)
	case clientGoPath + "/rest":
		return name == "InClusterConfig"
	case runtimePath, crPkgPath + "builder", crPkgPath + "manager", crClientPath + "/config":
		return listsMember("NewManager New NewControllerManagedBy NewWebhookManagedBy ControllerManagedBy WebhookManagedBy GetConfigOrDie", name)
	}
	return false
}

// IsWiringParam reports whether only start-up code or a command-line tool
// is given a value of type t.
func IsWiringParam(t types.Type) bool {
	return listsMember(crPkgPath+"manager.Manager github.com/spf13/cobra.Command github.com/spf13/pflag.FlagSet "+
		"github.com/urfave/cli* flag.FlagSet", TypeName(t))
}

// IsTestFramework reports whether only tests and their helpers import path.
func IsTestFramework(path string) bool {
	return slices.ContainsFunc([]string{
		"testing", "github.com/onsi", "github.com/stretchr/testify", "sigs.k8s.io/e2e-framework",
		"k8s.io/kubernetes/test", crPkgPath + "envtest",
	}, func(root string) bool { return within(path, root) })
}

// TalksToCluster reports whether t is a client, a lister or a work queue.
func TalksToCluster(t types.Type) bool {
	if IsQueue(t) || hasMethod(t, "Discovery") || hasMethod(t, "RESTClient") || hasMethod(t, "Resource") {
		return true
	}
	get := method(t, "Get")
	if get == nil {
		get = method(t, "List")
	}
	_, ok := API(get)
	return ok
}

// IsAside reports whether a package's path in its module is one that projects
// keep for what they do not ship: examples, scripts, and the helpers of tests.
func IsAside(path string) bool {
	return slices.ContainsFunc(strings.Split(path, "/"), func(dir string) bool {
		return listsMember("test tests testing* testutil* testhelper* e2e fake fakes mock mocks examples hack", dir)
	})
}
