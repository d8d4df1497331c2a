package graph

import "github.com/testplan/testplan/internal/code/words"

// The graph cannot read the standard libraries, so it knows the little that carries a type through them.
var (
	// pointers are generic types whose values have the members of their first type argument, or nearly so.
	pointers = words.Of(`Arc Rc Box Pin Cow Ref RefMut MutexGuard RwLockReadGuard RwLockWriteGuard Option Result
		unique_ptr shared_ptr Promise Readonly Awaitable Final ClassVar Union`)
	// takers are the methods of a container or a lock that return what it holds.
	takers = words.Of(`get get_mut getOrDefault computeIfAbsent first last front back at top peek poll take pop popleft
		pop_front pop_back shift remove next recv find lock read write borrow borrow_mut upgrade load Load value
		orElse orElseThrow getFirst getLast`)
	// keepers are the methods that return their receiver, or another view of the same thing.
	keepers = words.Of(`unwrap expect clone cloned copied as_ref as_mut as_deref as_deref_mut to_owned default await
		map_err ok_or ok_or_else context with_context iter iter_mut into_iter values values_mut drain rev iterator`)
	// makers are the functions whose result has the type that they are given, as an argument or a type argument.
	makers = words.Of("new make make_shared make_unique static_cast dynamic_cast reinterpret_cast const_cast")
	// typePrefixes stand before a type's name and do not change its members.
	typePrefixes = words.Of("mut dyn impl const volatile struct union enum class typename final static readonly")
)
