// Linked into php-cli. Reports the code that PHP compiles, its statements and conditional operands, and which ran.
//
// Between parsing and compiling, a marker goes into the syntax tree before each part. It is `clone "KEY\nSTART END\n"`,
// which no working script has, since a string cannot be cloned. When it first runs, it reports and becomes a jump.
#include <php.h>
#include <zend_language_parser.h>
#include <zend_language_scanner.h>
#include <zend_smart_str.h>
#include <zend_vm.h>

#include "report.h"

#define MOST_TEXT_BYTES (16 << 20)

struct token {
    int kind;
    size_t start, end;
    // The matching bracket, or else the token itself.
    int partner;
    int enclosing_bracket;
};

// PHP's tree has no columns. But the parser allocates nodes in order, so a node's address tells when it was made: the
// nodes from `address` up to the next milestone were made while `token` was the last that had been read.
struct milestone {
    const void *address;
    int token;
};

// Indices of tokens, both included.
struct range {
    int first, last;
};
static const struct range NO_TOKENS = {INT_MAX, -1};

// The code that is being parsed. PHP finishes one parse before it begins another.
static struct {
    const unsigned char *text;
    bool is_traced;
    uint64_t key;
    struct token *tokens;
    struct milestone *milestones;
    int token_count, milestone_count, open_bracket;
    zend_arena *arena;
    smart_str new_parts;
} code;

static HashTable reported_keys;
// From the text of each marker to whether it has run.
static HashTable markers;

static zend_op_array *(*next_compile_file)(zend_file_handle *, int);
static zend_op_array *(*next_compile_string)(zend_string *, const char *, zend_compile_position);

// Tokens

static bool opens(int kind)
{
    return kind == '(' || kind == '[' || kind == '{' || kind == T_CURLY_OPEN || kind == T_DOLLAR_OPEN_CURLY_BRACES ||
           kind == T_ATTRIBUTE;
}

static bool closes(int kind)
{
    return kind == ')' || kind == ']' || kind == '}';
}

// Whether a part can begin right after this token.
static bool separates(int kind)
{
    switch (kind) {
    case ';': case ',': case ':': case '?': case '{': case T_ELSE: case T_DO: case T_DOUBLE_ARROW:
    case T_BOOLEAN_AND: case T_BOOLEAN_OR: case T_LOGICAL_AND: case T_LOGICAL_OR: case T_COALESCE:
    case T_COALESCE_EQUAL: case T_NULLSAFE_OBJECT_OPERATOR: case T_OPEN_TAG: case T_INLINE_HTML:
        return true;
    default:
        return closes(kind);
    }
}

// Whether this token can end an expression although the tree has no leaf for it.
static bool trails(int kind)
{
    return kind == '"' || kind == '`' || kind == T_END_HEREDOC || kind == T_INC || kind == T_DEC;
}

// Makes room for one more item, by doubling whenever the count is a power of two.
static void *with_room(void *items, int count, size_t item_bytes)
{
    return count & (count - 1) ? items : perealloc(items, (count ? 2 * count : 1) * item_bytes, true);
}

static void add_milestone(const void *address, int token)
{
    code.milestones = with_room(code.milestones, code.milestone_count, sizeof(struct milestone));
    code.milestones[code.milestone_count++] = (struct milestone){address, token};
}

static void add_token(int kind, size_t start, size_t end)
{
    int index = code.token_count;
    code.tokens = with_room(code.tokens, code.token_count++, sizeof(struct token));
    code.tokens[index] = (struct token){kind, start, end, index, code.open_bracket};
    if (opens(kind)) {
        code.open_bracket = index;
    } else if (closes(kind) && code.open_bracket >= 0) {
        code.tokens[index].partner = code.open_bracket;
        code.tokens[code.open_bracket].partner = index;
        code.open_bracket = code.tokens[code.open_bracket].enclosing_bracket;
    }

    for (zend_arena *arena = CG(ast_arena); arena != code.arena; arena = arena->prev)
        add_milestone(arena, MAX(index - 1, 0));
    code.arena = CG(ast_arena);
    // The scanner has already made the node of a name or a literal.
    bool has_node = kind >= T_LNUMBER && kind <= T_NUM_STRING;
    add_milestone(code.arena->ptr - (has_node ? sizeof(zend_ast_zval) : 0), index);
}

static void begin_code(void)
{
    const char *name = ZSTR_VAL(CG(compiled_filename));
    const char *path = LANG_SCNG(yy_in) && *name == '/' ? name : "";
    bool is_guests_own = !strncmp(path, "/usr/", 5) && strncmp(path, "/usr/local/", 11);

    code.text = LANG_SCNG(yy_start);
    code.token_count = code.milestone_count = 0;
    code.open_bracket = -1;
    code.arena = NULL;
    // What has no name is a built-in function's default value, which reflection parses.
    code.is_traced = *name && !is_guests_own;
    if (!code.is_traced)
        return;
    size_t length = MIN(LANG_SCNG(yy_limit) - code.text, MOST_TEXT_BYTES);
    code.key = key_of((const char *)code.text, length);
    if (zend_hash_index_add_empty_element(&reported_keys, code.key))
        report_code("php", path, (const char *)code.text, length);
}

static void on_token(zend_php_scanner_event event, int kind, int, const char *text, size_t length, void *)
{
    // The scanner also serves token_get_all and highlight_string.
    if (event != ON_TOKEN || !CG(in_compilation) || !CG(ast_arena))
        return;
    size_t start = (const unsigned char *)text - LANG_SCNG(yy_start);
    if (code.text != LANG_SCNG(yy_start) || !start)
        begin_code();
    if (code.is_traced && kind != T_WHITESPACE && kind != T_COMMENT && kind != T_DOC_COMMENT)
        add_token(kind, start, start + length);
}

// From nodes to spans

static int compare_milestones(const void *left, const void *right)
{
    const struct milestone *a = left, *b = right;
    if (a->address != b->address)
        return (uintptr_t)a->address < (uintptr_t)b->address ? -1 : 1;
    return a->token - b->token;
}

static int token_of(const zend_ast *leaf)
{
    int low = 0, high = code.milestone_count;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        if ((uintptr_t)code.milestones[middle].address <= (uintptr_t)leaf)
            low = middle;
        else
            high = middle;
    }
    // The parser may have looked one token ahead, as at the semicolon of `exit;`.
    int token = code.milestones[low].token, kind = code.tokens[token].kind;
    return token && separates(kind) && kind != T_INLINE_HTML ? token - 1 : token;
}

static struct range joined(struct range a, struct range b)
{
    return (struct range){MIN(a.first, b.first), MAX(a.last, b.last)};
}

// Adds the keywords, operators and brackets that belong to the leaves of a part.
static struct range widened(struct range range)
{
    const struct token *tokens = code.tokens;
    for (int i = range.first; i <= range.last; i = MAX(i, tokens[i].partner) + 1)
        range = joined(range, (struct range){tokens[i].partner, tokens[i].partner});
    while (range.first && !separates(tokens[range.first - 1].kind)) {
        range.first--;
        range.last = MAX(range.last, tokens[range.first].partner);
    }
    while (range.last + 1 < code.token_count && trails(tokens[range.last + 1].kind))
        range.last++;
    return range;
}

// Markers

static int on_clone(zend_execute_data *execute_data)
{
    zend_op *op = (zend_op *)EX(opline);
    zval *text = op->op1_type == IS_CONST ? RT_CONSTANT(op, op->op1) : NULL;
    zval *has_run = text && Z_TYPE_P(text) == IS_STRING ? zend_hash_find(&markers, Z_STR_P(text)) : NULL;
    if (!has_run)
        return ZEND_USER_OPCODE_DISPATCH;
    if (Z_TYPE_P(has_run) != IS_TRUE)
        report(RAN, Z_STRVAL_P(text), Z_STRLEN_P(text), 1);
    ZVAL_TRUE(has_run);

    // The next instruction only consumes the marker's value. Under declare(ticks), the marker must not count.
    zend_op *part = op + (op[2].opcode == ZEND_TICKS ? 3 : 2);
    op->opcode = ZEND_JMP;
    op->op1_type = op->result_type = IS_UNUSED;
    ZEND_SET_OP_JMP_ADDR(op, op->op1, part);
    zend_vm_set_opcode_handler(op);
    return ZEND_USER_OPCODE_CONTINUE;
}

// Declares a part, and puts its marker before the node in `slot`. `join` is the kind of node that holds the two.
static void mark(zend_ast **slot, struct range leaves, zend_ast_kind join)
{
    if (leaves.last < 0 || code.tokens[leaves.first].kind == T_INLINE_HTML)
        return;
    struct range range = widened(leaves);
    size_t start = code.tokens[range.first].start, end = MIN(code.tokens[range.last].end, MOST_TEXT_BYTES);
    if (start >= end)
        return;
    char text[64];
    size_t length = snprintf(text, sizeof(text), "%016lx\n%zu %zu\n", code.key, start, end);
    if (zend_hash_str_add_empty_element(&markers, text, length))
        smart_str_appends_ex(&code.new_parts, strchr(text, '\n') + 1, true);

    // OPcache, which is off unless asked for, would optimise and store the markers. All then shows as unreached.
    if (CG(compiler_options) & ZEND_COMPILE_DELAYED_BINDING)
        return;
    // Registered this late because OPcache's JIT warns of handlers that it finds at start-up.
    zend_set_user_opcode_handler(ZEND_CLONE, on_clone);
    // New nodes take their line from their first child. Warnings must keep theirs.
    zval value;
    ZVAL_STRINGL(&value, text, length);
    zend_ast *marker = zend_ast_create(ZEND_AST_CLONE, zend_ast_create_zval_with_lineno(&value,
                                                                                        zend_ast_get_lineno(*slot)));
    *slot = join == ZEND_AST_STMT_LIST ? zend_ast_create_list(2, join, marker, *slot)
                                       : zend_ast_create(join, marker, *slot);
}

// The tree

static zend_ast **children_of(zend_ast *node, uint32_t *count)
{
    if (zend_ast_is_list(node)) {
        *count = zend_ast_get_list(node)->children;
        return zend_ast_get_list(node)->child;
    }
    if (node->kind >= ZEND_AST_FUNC_DECL && node->kind <= ZEND_AST_PROPERTY_HOOK) {
        *count = sizeof(((zend_ast_decl *)node)->child) / sizeof(zend_ast *);
        return ((zend_ast_decl *)node)->child;
    }
    *count = zend_ast_get_num_children(node);
    return node->child;
}

// Constant expressions allow no marker, and a failed assertion prints its own tree.
static bool must_stay_unmarked(zend_ast *node)
{
    switch (node->kind) {
    case ZEND_AST_PARAM_LIST: case ZEND_AST_STATIC: case ZEND_AST_CONST_ELEM: case ZEND_AST_PROP_ELEM:
    case ZEND_AST_ENUM_CASE: case ZEND_AST_ATTRIBUTE_LIST:
        return true;
    case ZEND_AST_CALL: {
        zval *name = node->child[0]->kind == ZEND_AST_ZVAL ? zend_ast_get_zval(node->child[0]) : NULL;
        return name && Z_TYPE_P(name) == IS_STRING && zend_string_equals_literal_ci(Z_STR_P(name), "assert");
    }
    default:
        return false;
    }
}

// False for declarations, and for statements that only hold others.
static bool acts(const zend_ast *statement)
{
    switch (statement->kind) {
    case ZEND_AST_STMT_LIST: case ZEND_AST_TRY: case ZEND_AST_DO_WHILE: case ZEND_AST_FOR: case ZEND_AST_IF:
    case ZEND_AST_LABEL: case ZEND_AST_FUNC_DECL: case ZEND_AST_CLASS: case ZEND_AST_METHOD: case ZEND_AST_PROP_GROUP:
    case ZEND_AST_CLASS_CONST_GROUP: case ZEND_AST_ENUM_CASE: case ZEND_AST_USE_TRAIT: case ZEND_AST_NAMESPACE:
    case ZEND_AST_USE: case ZEND_AST_GROUP_USE: case ZEND_AST_CONST_DECL: case ZEND_AST_DECLARE:
    case ZEND_AST_HALT_COMPILER:
        return false;
    default:
        return true;
    }
}

enum role { NO_PART, STATEMENT, OPERAND };

static enum role role_of(const zend_ast *parent, uint32_t index, const zend_ast *child)
{
    enum role statement = acts(child) ? STATEMENT : NO_PART;
    switch (parent->kind) {
    case ZEND_AST_STMT_LIST:
        return statement;
    case ZEND_AST_IF_ELEM:
        return index == 0 ? OPERAND : statement;
    case ZEND_AST_DO_WHILE:
        return index == 0 ? statement : OPERAND;
    case ZEND_AST_WHILE: case ZEND_AST_DECLARE:
        return index == 1 ? statement : NO_PART;
    case ZEND_AST_FOR: case ZEND_AST_FOREACH:
        return index == 3 ? statement : NO_PART;
    case ZEND_AST_AND: case ZEND_AST_OR: case ZEND_AST_COALESCE: case ZEND_AST_ASSIGN_COALESCE:
    case ZEND_AST_CONDITIONAL: case ZEND_AST_MATCH_ARM:
        return index > 0 ? OPERAND : NO_PART;
    // The heads of `for`, and the labels of `match` and `switch`. Literal labels are needed for jump tables.
    case ZEND_AST_EXPR_LIST:
        return child->kind != ZEND_AST_ZVAL ? OPERAND : NO_PART;
    case ZEND_AST_SWITCH_CASE:
        return index == 0 && child->kind != ZEND_AST_ZVAL ? OPERAND : NO_PART;
    case ZEND_AST_PROPERTY_HOOK_SHORT_BODY:
        return child->kind == ZEND_AST_CALL || child->kind == ZEND_AST_SHELL_EXEC ? OPERAND : NO_PART;
    // A marked operand is a copy, so it cannot be returned by reference.
    case ZEND_AST_ARROW_FUNC:
        return index == 2 && !(((zend_ast_decl *)parent)->flags & ZEND_ACC_RETURN_REFERENCE) ? OPERAND : NO_PART;
    default:
        return NO_PART;
    }
}

// Marks the parts below a node, and returns the range of its leaves. `head` gets that of its first child.
static struct range walk(zend_ast *node, bool may_mark, struct range *head)
{
    uint32_t count;
    zend_ast **children = children_of(node, &count);
    struct range all = NO_TOKENS, after_head = NO_TOKENS;
    may_mark = may_mark && !must_stay_unmarked(node);
    *head = NO_TOKENS;
    for (uint32_t i = 0; i < count; i++) {
        zend_ast *child = children[i];
        if (!child)
            continue;
        struct range child_head, leaves = walk(child, may_mark || child->kind == ZEND_AST_PROPERTY_HOOK, &child_head);
        if (i == 0)
            *head = leaves;
        else
            after_head = joined(after_head, leaves);
        all = joined(all, leaves);

        enum role role = may_mark ? role_of(node, i, child) : NO_PART;
        bool has_body = child->kind == ZEND_AST_WHILE || child->kind == ZEND_AST_FOREACH ||
                        child->kind == ZEND_AST_SWITCH;
        if (role == STATEMENT)
            mark(&children[i], has_body ? child_head : leaves, ZEND_AST_STMT_LIST);
        else if (role == OPERAND)
            mark(&children[i], leaves, ZEND_AST_COALESCE);
    }
    // `$a?->f()` evaluates the method's name only if it makes the call.
    if (may_mark && node->kind == ZEND_AST_NULLSAFE_METHOD_CALL)
        mark(&children[1], after_head, ZEND_AST_COALESCE);
    if (all.last < 0)
        all.first = all.last = token_of(node);
    return all;
}

static void on_tree(zend_ast *tree)
{
    if (code.text == LANG_SCNG(yy_start) && code.is_traced && code.token_count) {
        qsort(code.milestones, code.milestone_count, sizeof(struct milestone), compare_milestones);
        struct range head;
        walk(tree, true, &head);
    }
    if (code.new_parts.s) {
        char key[32];
        report(PARTS, key, snprintf(key, sizeof(key), "%016lx\n", code.key), 0);
        report(PARTS, ZSTR_VAL(code.new_parts.s), ZSTR_LEN(code.new_parts.s), 1);
        smart_str_free_ex(&code.new_parts, true);
    }
    code.text = NULL;
}

// Start-up

// PHP drops the scanner's listener after each request, so it is set for each compilation.
static zend_op_array *on_compile_file(zend_file_handle *file, int type)
{
    LANG_SCNG(on_event) = on_token;
    code.text = NULL;
    return next_compile_file(file, type);
}

static zend_op_array *on_compile_string(zend_string *text, const char *name, zend_compile_position position)
{
    LANG_SCNG(on_event) = on_token;
    code.text = NULL;
    return next_compile_string(text, name, position);
}

static zend_result on_started(void)
{
    zend_hash_init(&reported_keys, 0, NULL, NULL, true);
    zend_hash_init(&markers, 0, NULL, NULL, true);
    next_compile_file = zend_compile_file;
    next_compile_string = zend_compile_string;
    zend_compile_file = on_compile_file;
    zend_compile_string = on_compile_string;
    zend_ast_process = on_tree;
    return SUCCESS;
}

// PHP's start-up would overwrite hooks that were set now.
__attribute__((constructor)) static void on_load(void)
{
    zend_post_startup_cb = on_started;
}
