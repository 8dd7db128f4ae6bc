import runpy


def test_the_example_streams_only_the_repaired_answer(capsys):
    runpy.run_module("examples.frameworks.langchain_agent")
    assert capsys.readouterr().out == "We hold 12.5 tonnes of flour.\n[reask] $.flour_tonnes\n"
