package kube

var loggers = []section{
	{paths: "log/... k8s.io/klog/... github.com/go-logr/logr/...", rows: []row{
		{"Exit ExitDepth Exitf* Exitln* FlushAndExit", Entry{Ends: Exits}},
		{"Panic* *.Panic*", Entry{Ends: Panics}},
		{everything, Entry{Effect: Logs}},
	}},
	{paths: "github.com/golang/glog/... github.com/sirupsen/logrus/... go.uber.org/zap/... github.com/coreos/pkg/capnslog", unpinned: "glog, logrus, zap v1 and capnslog", rows: []row{
		{"Exit* *.Exit", Entry{Ends: Exits}},
		{"Panic* *.Panic*", Entry{Ends: Panics}},
		{everything, Entry{Effect: Logs}},
	}},
	// These begin a message, and the Msg at the end of the same statement does not return.
	{paths: "github.com/rs/zerolog/...", unpinned: "v1", rows: []row{
		{"Fatal Logger.Fatal", Entry{Ends: Exits}},
		{"Panic Logger.Panic", Entry{Ends: Panics}},
		{everything, Entry{Effect: Logs}},
	}},
}

var otherLibraries = []section{
	{paths: "github.com/stretchr/testify/...", rows: []row{{everything, Entry{Effect: Asserts}}}},
	{paths: "github.com/onsi/... gotest.tools/...", unpinned: "Ginkgo, Gomega and gotest.tools", rows: []row{{everything, Entry{Effect: Asserts}}}},
	// A metric's constructor rejects only a wrong number of labels, or text
	// that is not UTF-8 and so cannot have come through the API server.
	{paths: "github.com/prometheus/client_golang/prometheus/...", rows: []row{{"Must* *.Must*", Entry{Fails: Independently}}}},

	{paths: "github.com/pkg/errors", unpinned: "v0.9", rows: []row{
		{"Errorf New", Entry{Errors: Flattens, NewError: true, Data: Wraps}}, // Errorf even with %w
		{"With* Wrap*", Entry{Errors: PassesOn, Data: Wraps}},
		{"Cause", Entry{Errors: PassesOn}},
		{"Is", Entry{Errors: TestsOther}},
		{"As", Entry{Errors: FindsInChain}},
	}},
	{paths: "github.com/evanphx/json-patch gopkg.in/evanphx/json-patch.v4", unpinned: "v4 and v5", rows: []row{{"CreateMergePatch", Entry{Object: ReturnsDifference, Effect: Pure}}}},
	{paths: "go.uber.org/multierr", unpinned: "v1", rows: []row{{"Append Combine", Entry{Errors: PassesOn, Effect: Pure}}}},
	{paths: "github.com/google/go-cmp/...", unpinned: "v0.7", rows: []row{
		{"Diff Equal", Entry{Data: Compares}},
		{everything, Entry{Effect: Pure}},
	}},
	{paths: "golang.org/x/exp/maps", unpinned: "any release", rows: []row{{"Clear", Entry{Mutates: firstElements}}}},
	{paths: "golang.org/x/mod/semver", unpinned: "any release", rows: []row{{"IsValid", Entry{Data: Validates}}}},
	{paths: "github.com/Masterminds/semver", unpinned: "v1 and v3", rows: []row{{"MustParse", Entry{Variant: "NewVersion"}}}},
	{paths: "dario.cat/mergo github.com/imdario/mergo", unpinned: "v0.3 and v1", rows: []row{
		{"Map MapWithOverwrite Merge MergeWithOverwrite", Entry{Mutates: firstPointee}},
	}},
	{paths: "github.com/samber/lo", unpinned: "v1", rows: []row{
		{`Associate ContainsBy CountBy EveryBy Filter FilterMap FilterReject FilterSliceToMap Find FindDuplicatesBy FindIndexOf
			FindLastIndexOf FindUniquesBy FlatMap ForEach ForEachWhile GroupBy KeyBy Map NoneBy PartitionBy Reject SliceToMap
			SomeBy SumBy UniqBy UniqMap`, Entry{Calls: repeatedly(1, elementOf(0))}},
		{"FilterKeys FilterValues FindKeyBy MapEntries MapToSlice OmitBy PickBy", Entry{Calls: repeatedly(1, keyOfFirst, elementOf(0))}},
		{"MapKeys MapValues", Entry{Calls: repeatedly(1, elementOf(0), keyOfFirst)}},
		{"MaxBy MinBy", Entry{Calls: repeatedly(1, elementOf(0), elementOf(0))}},
		{"FindOrElse", Entry{Calls: repeatedly(2, elementOf(0))}},
	}},

	{paths: "k8s.io/kubernetes/pkg/api/v1/pod", unpinned: "v1", rows: []row{
		{"UpdatePodCondition", Entry{Mutates: []Mutation{{0, "*.Conditions.[]"}}}},
	}},
	{paths: "k8s.io/kubernetes/pkg/scheduler/util", unpinned: "v1", rows: []row{{"As", Entry{Aliases: []Alias{{}, {Result: 1, Operand: 1}}}}}},
	{paths: "k8s.io/kubectl/pkg/drain", unpinned: "v0", rows: []row{
		{"RunCordonOrUncordon RunNodeDrain Helper.Delete* Helper.EvictPod", Entry{Work: APIWrite}},
	}},
	{paths: "k8s.io/mount-utils", unpinned: "v0", rows: []row{{"CleanupMount* Interface.Mount* Interface.Unmount", Entry{Work: Exec}}}},
	{paths: "github.com/openshift/library-go/pkg/operator/resource/resourcemerge", unpinned: "any release", rows: []row{
		{"EnsureObjectMeta", Entry{Mutates: secondPointee}},
		{"MergeMap", Entry{Mutates: []Mutation{{1, "*.[]"}}}},
	}},

	{paths: "github.com/go-resty/resty", unpinned: "v2", rows: []row{
		{"Request.Delete Request.Execute Request.Get Request.Head Request.Patch Request.Post Request.Put Request.Send", Entry{Work: HTTP}},
	}},
	{paths: "github.com/hashicorp/go-retryablehttp", unpinned: "v0.7", rows: []row{
		{"Get Head Post* Client.Do Client.Get Client.Head Client.Post*", Entry{Work: HTTP}},
	}},
	{paths: "github.com/IBM/sarama github.com/Shopify/sarama", unpinned: "v1", rows: []row{{"SyncProducer.SendMessage*", Entry{Work: Network}}}},
	{paths: "github.com/jmoiron/sqlx", unpinned: "v1", rows: []row{
		{"DB.Get* DB.MustExec* DB.NamedExec* DB.NamedQuery* DB.Query* DB.Select* Tx.Get* Tx.NamedExec* Tx.Select*", Entry{Work: SQL}},
	}},
	{paths: "gorm.io/gorm", unpinned: "v1", rows: []row{
		{"DB.Count DB.Create* DB.Delete DB.Exec DB.Find* DB.First* DB.Last DB.Save DB.Scan DB.Take DB.Transaction DB.Update*", Entry{Work: SQL}},
	}},
	{paths: "github.com/spf13/pflag", unpinned: "v1", rows: []row{{"Parse FlagSet.Parse", Entry{StartUp: true}}}},
	{paths: "github.com/spf13/afero", unpinned: "v1", rows: []row{{"ReadDir ReadFile WriteFile", Entry{Work: FileIO}}}},
	{service: HTTP, unpinned: "any release", paths: `github.com/Azure/azure-sdk-for-go/... github.com/aws/aws-sdk-go/service/...
		github.com/aws/aws-sdk-go-v2/service/... github.com/docker/docker/client/... github.com/google/go-github/...
		github.com/hashicorp/vault/api/...`},
	{service: Network, unpinned: "any release", paths: `cloud.google.com/go/storage/... github.com/go-redis/redis/...
		github.com/redis/go-redis/... github.com/segmentio/kafka-go/... go.etcd.io/etcd/client/... go.etcd.io/etcd/clientv3/...`},
	{service: SQL, unpinned: "any release", paths: "github.com/jackc/pgx/... go.mongodb.org/mongo-driver/..."},
}
