#include "explain/rule_page.h"

#include "base/text.h"
#include "rules/describe.h"

static void print_remedy(const struct page *page, const struct remedy *remedy)
{
    const char *action = remedy_action(page->arena, remedy);
    const char *scope = remedy_scope(page->arena, remedy);
    const char *label = remedy->lasting ? "fix" : "try";

    if (action)
        page_verbatim(page, label, action);
    page_line(page, action ? "" : label,
              scope ? arena_format(page->arena, "%s (for %s)", remedy->text, scope) : remedy->text);
}

void rule_print_advice(const struct page *page, const struct rule *rule, size_t most_links)
{
    const char *command = rule_check_command(page->arena, rule);

    if (rule->seen_in.count > 0)
        page_line(page, "seen", text_join(page->arena, rule->seen_in, "; "));
    if (rule->fixed_in.count > 0)
        page_line(page, "fixed", text_join(page->arena, rule->fixed_in, "; "));
    LIST_EACH (remedy, rule->remedies)
        print_remedy(page, remedy);
    if (command)
        page_verbatim(page, "check", command);
    page_line(page, command ? "" : "check", rule->confirm.evidence);
    for (size_t i = 0; i < rule->links.count && i < most_links; i++)
        page_verbatim(page, i ? "" : "read", rule->links.items[i]);
}

static void print_signs(const struct page *page, const struct log_signs *signs)
{
    struct arena *arena = page->arena;
    LIST_EACH (signature, signs->signatures)
        LIST_EACH (line, signature->sample)
            page_verbatim(page, line == signature->sample.items ? "log" : "",
                          text_printable(arena, *line, 1000));
    LIST_EACH (clue, signs->clues)
        page_line(page, "clue", arena_format(arena, "%s (%+d)", clue->text, clue->score));
    if (signs->echo)
        page_line(page, "after", "any other failure");
    else if (signs->follows.count > 0)
        page_line(page, "after",
                  arena_format(arena, "only a consequence, if it comes after %s",
                               text_join(arena, signs->follows, ", ")));
}

void rule_print(const struct page *page, const struct rule *rule)
{
    struct arena *arena = page->arena;

    page_heading(page, TONE_PLAIN, rule->id, rule->summary);
    page_line(page, "cause", rule->cause);
    page_line(page, "layer", rule->layer);
    page_line(page, "found",
              arena_format(arena, "by %s; reproduced: %s",
                           text_join(arena, rule_found_by(arena, rule), " and "),
                           reproduced_name(rule->reproduced)));
    print_signs(page, &rule->log);
    rule_print_advice(page, rule, rule->links.count);
}
