// Free text: its tokens, which columns are taken for it, its files, and its models.

#include <perceptron/classifier.hpp>

#include "../io/tables.hpp"

namespace {

std::string tokens_of(const std::string& text) {
  std::string joined;
  pc::detail::for_each_token(text, [&](std::string_view token) { joined.append(token) += '|'; });
  return joined;
}

/// Reviews whose class shows in one word, among others that vary.
std::string review(int i) {
  constexpr std::array things{"soup", "room", "film", "song", "coat", "book", "lamp"};
  constexpr std::array opinions{"wonderful", "dreadful", "lovely", "awful"};
  return std::string("the ") + things[static_cast<std::size_t>(i % 7)] + " was " +
         opinions[static_cast<std::size_t>(i % 4)] + " on day " + std::to_string(i / 4);
}
std::string verdict(int i) { return i % 2 == 0 ? "good" : "bad"; }
std::string reviews(int count) {
  return "review,verdict\n" + lines(count, [](int i) { return review(i) + "," + verdict(i); });
}

pc::Classifier trained_on(const pc::Table& table) {
  pc::Classifier classifier;
  classifier.fit(table);
  return classifier;
}

std::vector<std::string> predictions(const pc::Classifier& classifier, const std::string& text) {
  std::istringstream in(text);
  return classifier.predict_file(in);
}

}  // namespace

TEST_CASE("a token is a run of letters or digits, a sign, or a character of a script without spaces") {
  CHECK(tokens_of(" It’s 2nd,\tok?!") == "It|'|s|2nd|,|ok|?|!|");
  CHECK(tokens_of("Привет мир नमस्ते 안녕") == "Привет|мир|नमस्ते|안녕|");
  CHECK(tokens_of("我爱iPhone。ｶﾞスที่") == "我|爱|iPhone|。|ｶﾞ|ス|ที่|");
  CHECK(tokens_of("caf\xE9 \xF0\x9F") == "caf\xE9|\xF0\x9F|");
  CHECK(tokens_of(std::string(150, 'a')).find('|') == 100);
}

TEST_CASE("a text's features are its words, pairs and pieces, in any form or case, by their rarity") {
  pc::Classifier classifier = trained_on(pc::make_text_table(std::vector{"a café", "a"}, std::vector{1, 2}));
  const pc::Encoder& encoder = classifier.encoder();
  std::string names;
  for (pc::Index j = 0; j < encoder.dimension(); ++j) names += encoder.feature_name(j).substr(9) + "|";
  CHECK(names == "a|café|<caf|café|afé>|^ a|a café|");
  const double rare = 1 + std::log(1.5);
  const Eigen::RowVectorXd expected{{1, rare, 0.8 * rare, 0.8 * rare, 0.8 * rare, 1, rare}};
  for (const char* text : {"a café", "A CAFE\xCC\x81 new Ａ"}) {
    CHECK(std::get<0>(encoder.encode(pc::make_text_table(std::vector{text}, classifier.schema())))
              .matrix()
              .isApprox(3 * expected.normalized(), 1e-6));
  }
  CHECK(classifier.probabilities({""}) == classifier.probabilities({std::nullopt}));
}

TEST_CASE("sentences are free text, and names, links and a few long descriptions are not") {
  const auto role_of = [](const std::function<std::string(int)>& cell, const pc::ReadOptions& options = {}) {
    return read("x,w,c\n" + lines(600, [&](int i) { return std::to_string(i % 9) + "," + cell(i) + "," + label(i); }),
                options)
        .schema.column("w")
        .role;
  };
  CHECK(role_of(review) == pc::Role::FreeText);
  CHECK(role_of([](int i) { return "这家店很好吃" + std::to_string(i); }) == pc::Role::FreeText);
  CHECK(role_of([](int i) { return i % 5 == 0 ? review(i) : ""; }) == pc::Role::FreeText);
  CHECK(role_of([](int i) { return "First Middle Last" + std::to_string(i); }) == pc::Role::Id);
  CHECK(role_of([](int i) { return "https://example.org/a/b/" + std::to_string(i); }) == pc::Role::Id);
  CHECK(role_of([](int i) { return review(i % 60) + std::string(200, '.'); }) == pc::Role::Category);
  CHECK(role_of(review, {.text = {"w"}}) == pc::Role::Category);
  CHECK(role_of(label, {.free_text = {"w"}}) == pc::Role::FreeText);
  // A last column of sentences is no label.
  const pc::Table label_first = read(lines(40, [](int i) { return verdict(i) + "\t" + review(i); }));
  CHECK(label_first.schema.classes.names() == std::vector<std::string>{"bad", "good"});
}

TEST_CASE("beside a last column of text, the label is the only column that could be, or the one that is named so") {
  const auto label_of = [](const std::string& header, const std::function<std::string(int)>& start,
                           const std::string& end = "") {
    const auto row = [&](int i) { return start(i) + "," + review(i) + (i == 150 && !end.empty() ? ",a piece," : end); };
    return read(header + "\n" + lines(300, row)).schema.names_of(pc::Role::Label)[0];
  };
  const auto two = [](int i) { return "c" + std::to_string(i % 50) + "," + label(i); };
  CHECK(label_of("intent,channel,text", two) == "intent");
  CHECK_THROWS_WITH(label_of("topic,channel,text", two), says("the label"));
  CHECK(label_of("id,kind,text", [](int i) { return std::to_string(i) + ",c" + std::to_string(i % 50); }) == "kind");
  CHECK(label_of("v1,v2,,", verdict, ",,") == "v1");
  CHECK(read("id,q,c\n" +
             lines(50, [](int i) { return "T-" + std::to_string(i) + ",red " + std::to_string(i) + "x," + label(i); }))
            .schema.column("q")
            .role == pc::Role::FreeText);
}

TEST_CASE("a model of one text finds it in any later file, and takes a line for a table only on good evidence") {
  const pc::Classifier named = trained_on(read(reviews(60)));
  const pc::Classifier unnamed = trained_on(read(lines(60, [](int i) { return verdict(i) + "\t" + review(i); })));
  const pc::Classifier fasttext =
      trained_on(read(lines(60, [](int i) { return "__label__" + verdict(i) + " " + review(i); })));
  const std::vector<std::string> four{"good", "bad", "good", "bad"};
  const auto file = [](const std::string& header, const std::function<std::string(int)>& row) {
    return header + lines(4, row);
  };
  for (const pc::Classifier& classifier : {named, unnamed, fasttext}) {
    CHECK(predictions(classifier, "bad, it was wonderful\n") == std::vector<std::string>{"good"});
    CHECK(predictions(classifier, "call, review, text, or wait\n").size() == 1);
    CHECK(predictions(classifier, file("", [](int i) { return verdict(i + 1) + "," + review(i); })) == four);
    CHECK(predictions(classifier, file("", [](int i) { return review(i) + "\t" + verdict(i + 1); })) == four);
    CHECK(predictions(classifier, file("text\n", [](int i) { return "well, " + review(i); })) == four);
  }
  const std::string other_names = file("id,body\n", [](int i) { return std::to_string(i) + "," + review(i); });
  CHECK_THROWS_WITH(predictions(named, other_names), says("lacks a column"));
  for (const pc::Classifier& classifier : {unnamed, fasttext}) {
    CHECK(predictions(classifier, other_names) == four);
    CHECK(predictions(classifier, file("text\n", [](int i) { return "\"so,\n" + review(i) + "\""; })) == four);
  }
}

TEST_CASE("a table, fastText's lines and strings in memory give one model, which saves, streams and explains itself") {
  std::vector<std::string> texts;
  std::vector<std::string> labels;
  for (int i = 0; i < 200; ++i) {
    texts.push_back(review(i));
    labels.push_back(verdict(i));
  }
  const pc::Classifier classifier = trained_on(read(reviews(200)));
  const auto answer = [](const pc::Classifier& model) { return values(model.probabilities({"A WONDERFULL evening"})); };
  CHECK(classifier.predict({"A WONDERFULL evening"}) == "good");
  CHECK(answer(trained_on(pc::make_text_table(texts, labels))) == answer(classifier));
  const std::string fasttext = lines(200, [](int i) {
    return i % 3 == 0 ? review(i) + " __label__" + verdict(i) + "\r" : "__label__" + verdict(i) + "\t" + review(i);
  });
  CHECK(answer(trained_on(read("\n" + fasttext + "no label\n"))) == answer(classifier));
  CHECK_THROWS_WITH(read(fasttext + "__label__a __label__b both\n"), says("line 201: there are several labels"));

  std::istringstream saved(pc::saved_text(classifier));
  CHECK(answer(pc::Classifier::load(saved)) == answer(classifier));
  pc::Settings cyclic = classifier.settings();
  cyclic.options.order = pc::Order::Cyclic;
  pc::Classifier in_memory(cyclic);
  pc::Classifier streamed(cyclic);
  in_memory.fit(read(reviews(200)));
  std::istringstream stream(reviews(200));
  pc::fit_stream(streamed, stream, {}, {.chunk_bytes = 900});
  CHECK(pc::saved_text(streamed) == pc::saved_text(in_memory));

  const auto words = pc::telling_words(classifier, 2);
  CHECK(std::set{words[0][0].feature, words[0][1].feature} == std::set<std::string>{"awful", "dreadful"});
  CHECK(std::set{words[1][0].feature, words[1][1].feature} == std::set<std::string>{"lovely", "wonderful"});
  CHECK_THROWS_WITH(pc::export_header(classifier), says("Classifier::load"));
}

TEST_CASE("a model of one text takes plain lines, whatever they hold, and still takes a table") {
  const pc::Classifier classifier = trained_on(read(reviews(200)));
  using Names = std::vector<std::string>;
  const Names plain =
      predictions(classifier, "\"so lovely, really\n# awful, \"simply\" awful,\n\nlovely 10:30\n\xFF dreadful");
  CHECK(plain == Names{"good", "bad", classifier.predict({""}), "good", "bad"});
  CHECK(predictions(classifier, "awful, it was\nlovely, it was\n") == Names{"bad", "good"});
  CHECK(predictions(classifier, "id;Review\n1;\"awful\nsoup\"\n2;lovely\n") == Names{"bad", "good"});
  CHECK(predictions(classifier, "review\n\"awful\nsoup\"\n") == Names{"bad"});
  CHECK(predictions(classifier, "awful,good\nlovely,bad\n") == Names{"bad", "good"});
  CHECK(predictions(classifier, "__label__lovely awful\n") == Names{"bad"});
}

TEST_CASE("several texts are learnt from beside numbers and categories, on any number of threads") {
  const std::string text = "title,stars,body,shop,c\n" + lines(900, [](int i) {
                             return review(i / 3) + "," + std::to_string(i % 5) + "," + review(i) +
                                    (i % 7 == 0 ? ",east," : ",west,") + (i % 5 == 4 ? "top" : verdict(i));
                           });
  const pc::Table table = read(text);
  const pc::Classifier classifier = trained_on(table);
  CHECK(classifier.schema().names_of(pc::Role::FreeText) == std::vector<std::string>{"title", "body"});
  CHECK(classifier.predict({"any", 1, "a lovely lamp", "east"}) == "good");
  CHECK(classifier.predict({"any", 4, "an awful lamp", "east"}) == "top");
  pc::Table parts = table;
  parts.append(table);
  CHECK(values(classifier.scores(parts).bottomRows(900)) == values(classifier.scores(table)));
}

TEST_CASE("with very many classes, only the commonest terms are kept") {
  const pc::Table table = read(reviews(200));
  pc::feature::Text::Survey survey;
  pc::Column column = table.schema.column("review");
  survey.observer(table, column)(pc::detail::all_rows(table));
  const pc::feature::Text text = survey.fit(column, {.most_terms = 9});
  std::string terms;
  for (pc::Index j = 0; j < text.size(); ++j) terms += text.terms.name(j) + "|";
  CHECK(terms == "the|was|on|day|<the|the>|<was|was>|<day|");
}
